//! The parameters that the bot requests for a PipeWire stream, each as a serialised SPA pod.

use std::io::Cursor;

use anyhow::Result;
use pipewire::spa::{
    param::{
        ParamType,
        format::{FormatProperties, MediaSubtype, MediaType},
        video::{VideoFormat, VideoInfoRaw},
    },
    pod::{self, Property, Value, serialize::PodSerializer},
    sys,
    utils::{Choice, ChoiceEnum, ChoiceFlags, Id, SpaTypes},
};

/// Requests raw video of any size and rate, with four bytes a pixel.
pub fn formats() -> Result<Vec<u8>> {
    serialise(pod::object!(
        SpaTypes::ObjectParamFormat,
        ParamType::EnumFormat,
        pod::property!(FormatProperties::MediaType, Id, MediaType::Video),
        pod::property!(FormatProperties::MediaSubtype, Id, MediaSubtype::Raw),
        pod::property!(
            FormatProperties::VideoFormat,
            Choice,
            Enum,
            Id,
            VideoFormat::BGRx,
            VideoFormat::BGRx,
            VideoFormat::BGRA,
            VideoFormat::RGBx,
            VideoFormat::RGBA
        ),
    ))
}

/// Requests buffers that hold a whole frame in mappable memory, not on the graphics card.
pub fn buffers(video: &VideoInfoRaw) -> Result<Vec<u8>> {
    let data_types = Value::Int(1 << sys::SPA_DATA_MemPtr | 1 << sys::SPA_DATA_MemFd);
    let frame_bytes =
        (4 * u64::from(video.size().width) * u64::from(video.size().height)).try_into()?;
    serialise(pod::object!(
        SpaTypes::ObjectParamBuffers,
        ParamType::Buffers,
        Property::new(sys::SPA_PARAM_BUFFERS_dataType, data_types),
        Property::new(sys::SPA_PARAM_BUFFERS_size, at_least(frame_bytes)),
    ))
}

/// Requests room in each buffer for the pointer's position, and any bitmap that the desktop adds.
pub fn cursor_metadata() -> Result<Vec<u8>> {
    serialise(pod::object!(
        SpaTypes::ObjectParamMeta,
        ParamType::Meta,
        Property::new(
            sys::SPA_PARAM_META_type,
            Value::Id(Id(sys::SPA_META_Cursor))
        ),
        Property::new(
            sys::SPA_PARAM_META_size,
            at_least(size_of::<sys::spa_meta_cursor>() as i32)
        ),
    ))
}

fn at_least(min: i32) -> Value {
    let range = ChoiceEnum::Range {
        default: min,
        min,
        max: i32::MAX,
    };
    Value::Choice(pod::ChoiceValue::Int(Choice(ChoiceFlags::empty(), range)))
}

fn serialise(object: pod::Object) -> Result<Vec<u8>> {
    Ok(
        PodSerializer::serialize(Cursor::new(Vec::new()), &Value::Object(object))?
            .0
            .into_inner(),
    )
}
