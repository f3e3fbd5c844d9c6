//! The latest picture of each shared monitor, from PipeWire. Older ones are overwritten, never queued.

use std::{
    io::Cursor,
    os::fd::OwnedFd,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use pipewire::{
    context::ContextRc,
    main_loop::MainLoopRc,
    properties::properties,
    spa::{
        param::{
            ParamType,
            format::{FormatProperties, MediaSubtype, MediaType},
            video::{VideoFormat, VideoInfoRaw},
        },
        pod::{self, Pod, serialize::PodSerializer},
        sys,
        utils::{Choice, ChoiceEnum, ChoiceFlags, Direction, SpaTypes},
    },
    stream::{Stream, StreamFlags, StreamRc, StreamState},
};

use crate::{
    desktop::pixels::{Channels, Raster},
    vision::{Frame, Rect},
};

const FIRST_FRAME_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
struct Latest {
    /// By monitor; `None` before the first.
    pictures: Vec<Option<(Raster, Vec<u8>)>>,
    failure: Option<String>,
}

#[derive(Clone)]
pub struct Streams(Arc<Mutex<Latest>>);

impl Streams {
    /// Returns once every monitor has sent a picture.
    pub fn open(remote: OwnedFd, nodes: Vec<u32>) -> Result<Self> {
        let streams = Self(Arc::new(Mutex::new(Latest { pictures: vec![None; nodes.len()], failure: None })));
        let receiver = streams.clone();
        thread::spawn(move || receiver.receive(remote, &nodes).inspect_err(|error| receiver.fail(error)));
        let deadline = Instant::now() + FIRST_FRAME_TIMEOUT;
        while streams.latest()?.pictures.contains(&None) {
            ensure!(Instant::now() < deadline, "the shared monitor sends no picture; check that PipeWire is running");
            thread::sleep(Duration::from_millis(10));
        }
        Ok(streams)
    }

    fn lock(&self) -> MutexGuard<'_, Latest> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fail(&self, reason: impl ToString) {
        self.lock().failure.get_or_insert(reason.to_string());
    }

    fn latest(&self) -> Result<MutexGuard<'_, Latest>> {
        let latest = self.lock();
        match &latest.failure {
            Some(reason) => bail!("the screen is no longer shared ({reason}); start again"),
            None => Ok(latest),
        }
    }

    pub fn sizes(&self) -> Result<Vec<[i32; 2]>> {
        Ok(self.latest()?.pictures.iter().flatten().map(|(raster, _)| raster.size).collect())
    }

    pub fn cut(&self, monitor: usize, area: Rect) -> Result<Frame> {
        let latest = self.latest()?;
        let (raster, bytes) = latest.pictures[monitor].as_ref().context("the monitor has sent no picture")?;
        raster.cut(area, |offset, row| bytes.get(offset..offset + row.len()).map(|bytes| row.copy_from_slice(bytes)))
    }

    /// Runs until the process ends.
    fn receive(&self, remote: OwnedFd, nodes: &[u32]) -> Result<()> {
        pipewire::init();
        let main_loop = MainLoopRc::new(None)?;
        let core = ContextRc::new(&main_loop, None)?.connect_fd_rc(remote, None)?;
        let (formats, mut kept) = (formats()?, Vec::new());
        for (monitor, &node) in nodes.iter().enumerate() {
            let role = properties! { "media.type" => "Video", "media.category" => "Capture", "media.role" => "Screen" };
            let stream = StreamRc::new(core.clone(), "bot2048", role)?;
            let (watcher, asker, keeper) = (self.clone(), self.clone(), self.clone());
            let listener = stream
                .add_local_listener::<VideoInfoRaw>()
                .state_changed(move |_, _, old, new| match (old, new) {
                    (_, StreamState::Error(reason)) => watcher.fail(reason),
                    (StreamState::Streaming, _) | (_, StreamState::Unconnected) => {
                        watcher.fail("the stream has stopped")
                    }
                    _ => {}
                })
                .param_changed(move |stream, video, id, param| {
                    if let Some(format) = param.filter(|_| id == ParamType::Format.as_raw()) {
                        // Pictures in a format that could not be read are left out.
                        let _ = video.parse(format);
                        let _ = ask_for_buffers(stream, video).inspect_err(|error| asker.fail(error));
                    }
                })
                .process(move |stream, video| _ = keeper.keep(monitor, stream, video))
                .register()?;
            let flags = StreamFlags::AUTOCONNECT | StreamFlags::MAP_BUFFERS | StreamFlags::DONT_RECONNECT;
            stream.connect(
                Direction::Input,
                Some(node),
                flags,
                &mut [Pod::from_bytes(&formats).context("no formats")?],
            )?;
            kept.push((listener, stream));
        }
        main_loop.run();
        Ok(())
    }

    /// `None` if there was no picture, as when only the pointer has moved.
    fn keep(&self, monitor: usize, stream: &Stream, video: &VideoInfoRaw) -> Option<()> {
        let mut buffer = stream.dequeue_buffer()?;
        let data = buffer.datas_mut().first_mut()?;
        let (offset, length, stride) =
            (data.chunk().offset() as usize, data.chunk().size() as usize, data.chunk().stride());
        let size = [video.size().width, video.size().height].map(|size| size as i32);
        let channels = match video.format() {
            VideoFormat::BGRx | VideoFormat::BGRA => Channels::Bgrx,
            VideoFormat::RGBx | VideoFormat::RGBA => Channels::Rgbx,
            _ => return None,
        };
        let raster = Raster { size, stride: stride.max(4 * size[0]) as usize, channels, is_bottom_up: false };
        let bytes = data.data()?.get(offset..offset + length).filter(|bytes| !bytes.is_empty())?;
        let mut latest = self.lock();
        let picture = latest.pictures[monitor].get_or_insert((raster, Vec::new()));
        picture.0 = raster;
        bytes.clone_into(&mut picture.1);
        Some(())
    }
}

/// Raw video of any size and rate, with four bytes a pixel.
fn formats() -> Result<Vec<u8>> {
    let offer = pod::object!(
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
    );
    serialised(offer)
}

/// Ones that hold a whole picture and can be mapped, as opposed to those on the graphics card.
fn ask_for_buffers(stream: &Stream, video: &VideoInfoRaw) -> Result<()> {
    let kinds = pod::Value::Int(1 << sys::SPA_DATA_MemPtr | 1 << sys::SPA_DATA_MemFd);
    let min = (4 * u64::from(video.size().width) * u64::from(video.size().height)).try_into()?;
    let sizes = Choice(ChoiceFlags::empty(), ChoiceEnum::Range { default: min, min, max: i32::MAX });
    let wish = serialised(pod::object!(
        SpaTypes::ObjectParamBuffers,
        ParamType::Buffers,
        pod::Property::new(sys::SPA_PARAM_BUFFERS_dataType, kinds),
        pod::Property::new(sys::SPA_PARAM_BUFFERS_size, pod::Value::Choice(pod::ChoiceValue::Int(sizes))),
    ))?;
    Ok(stream.update_params(&mut [Pod::from_bytes(&wish).context("no kind of buffer")?])?)
}

fn serialised(object: pod::Object) -> Result<Vec<u8>> {
    Ok(PodSerializer::serialize(Cursor::new(Vec::new()), &pod::Value::Object(object))?.0.into_inner())
}
