//! Streams an X11 screen through PipeWire as mutter and KWin stream theirs: a picture only when the
//! screen has changed, the pointer's place beside it, and a buffer with no picture when only the pointer has moved.

use std::{
    cell::RefCell,
    io::Cursor,
    os::unix::net::UnixStream,
    path::PathBuf,
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

use pipewire::{
    context::ContextRc,
    main_loop::MainLoopRc,
    properties::properties,
    spa::{
        param::{
            ParamType,
            format::{FormatProperties, MediaSubtype, MediaType},
            video::VideoFormat,
        },
        pod::{self, Object, Pod, Property, Value, serialize::PodSerializer},
        sys,
        utils::{Direction, Fraction, Id, Rectangle, SpaTypes},
    },
    stream::{Stream, StreamFlags, StreamRc, StreamState},
};
use x11rb::{
    connection::Connection,
    protocol::xproto::{ConnectionExt, ImageFormat},
    rust_connection::RustConnection,
};

use crate::wait_for;

pub const SIZE: Rectangle = Rectangle {
    width: 1200,
    height: 1000,
};
const STRIDE: u32 = 4 * SIZE.width;
const BYTES: u32 = STRIDE * SIZE.height;
const FRAME_INTERVAL: Duration = Duration::from_millis(33);

/// It ends with the X server.
#[derive(Default)]
pub struct Cast {
    node: AtomicU32,
    wants_new_format: AtomicBool,
    formats_agreed: AtomicU32,
}

struct Shot {
    pixels: Vec<u8>,
    pointer: sys::spa_point,
}

impl Cast {
    /// A buffer with no picture has a size of 0 from mutter. From KWin, it `keeps_size`.
    pub fn start(display: String, socket: PathBuf, keeps_size: bool) -> Arc<Self> {
        let hollow_bytes = if keeps_size { BYTES } else { 0 };
        let cast = Arc::new(Self::default());
        let caster = cast.clone();
        thread::spawn(move || {
            caster.run(&display, UnixStream::connect(socket).unwrap(), hollow_bytes)
        });
        wait_for("the stream", || ![0, u32::MAX].contains(&cast.node()));
        cast
    }

    pub fn node(&self) -> u32 {
        self.node.load(Relaxed)
    }

    /// Changes the format, as a desktop does when its buffers change. That pauses the stream.
    pub fn renegotiate(&self) {
        self.wants_new_format.store(true, Relaxed);
    }

    pub fn formats_agreed(&self) -> u32 {
        self.formats_agreed.load(Relaxed)
    }

    fn run(self: Arc<Self>, display: &str, socket: UnixStream, hollow_bytes: u32) {
        let (x11, _) = x11rb::connect(Some(display)).unwrap();
        let main_loop = MainLoopRc::new(None).unwrap();
        let core = ContextRc::new(&main_loop, None)
            .unwrap()
            .connect_fd_rc(socket.into(), None)
            .unwrap();
        let stream = StreamRc::new(
            core,
            "monitor",
            properties! { "media.class" => "Video/Source" },
        )
        .unwrap();
        let counter = self.clone();
        let last_sent: Rc<RefCell<Option<Shot>>> = Rc::default();
        let sent_in_old_format = last_sent.clone();
        let listener =
            stream
                .add_local_listener::<()>()
                .param_changed(move |stream, (), id, format| {
                    if id == ParamType::Format.as_raw() && format.is_some() {
                        counter.formats_agreed.fetch_add(1, Relaxed);
                        // The old buffers may go with a picture in them, and the stream's state
                        // need not show a pause. So the new format starts with a whole picture.
                        sent_in_old_format.take();
                        stream
                            .update_params(&mut [as_pod(&buffers()), as_pod(&pointer_place())])
                            .unwrap();
                    }
                });
        let _listener = listener.register().unwrap();
        let flags = StreamFlags::DRIVER | StreamFlags::MAP_BUFFERS;
        stream
            .connect(
                Direction::Output,
                None,
                flags,
                &mut [as_pod(&format(VideoFormat::BGRx))],
            )
            .unwrap();

        let quitter = main_loop.clone();
        let timer = main_loop.loop_().add_timer(move |_| {
            self.node.store(stream.node_id(), Relaxed);
            let Some(shot) = Shot::of(&x11) else {
                return quitter.quit();
            };
            if self.wants_new_format.swap(false, Relaxed) {
                stream
                    .update_params(&mut [as_pod(&format(VideoFormat::BGRA))])
                    .unwrap();
            } else if stream.state() != StreamState::Streaming {
                last_sent.take();
            } else if shot.send(&stream, last_sent.borrow().as_ref(), hollow_bytes) {
                *last_sent.borrow_mut() = Some(shot);
            }
        });
        timer.update_timer(Some(FRAME_INTERVAL), Some(FRAME_INTERVAL));
        main_loop.run();
    }
}

impl Shot {
    /// `None` once the server has gone.
    fn of(x11: &RustConnection) -> Option<Self> {
        let root = x11.setup().roots[0].root;
        let image = x11.get_image(
            ImageFormat::Z_PIXMAP,
            root,
            0,
            0,
            SIZE.width as u16,
            SIZE.height as u16,
            !0,
        );
        let pointer = x11.query_pointer(root).ok()?.reply().ok()?;
        let pointer = sys::spa_point {
            x: pointer.root_x.into(),
            y: pointer.root_y.into(),
        };
        Some(Self {
            pixels: image.ok()?.reply().ok()?.data,
            pointer,
        })
    }

    /// Sends what has changed since `last`, and says whether it did.
    #[allow(unsafe_code)]
    fn send(&self, stream: &Stream, last: Option<&Self>, hollow_bytes: u32) -> bool {
        let has_damage = last.is_none_or(|last| last.pixels != self.pixels);
        if !has_damage && last.is_some_and(|last| last.pointer == self.pointer) {
            return false;
        }
        // SAFETY: a dequeued buffer is ours until it is queued. It has one mapped block of `BYTES`
        // with its chunk, as was asked for, and its metadata is looked up by kind and size.
        unsafe {
            let Some(handle) = stream.dequeue_raw_buffer().as_mut() else {
                return false;
            };
            let data = &*(*handle.buffer).datas;
            let bytes = std::slice::from_raw_parts_mut(data.data.cast::<u8>(), BYTES as usize);
            let (size, flags) = if has_damage {
                bytes.copy_from_slice(&self.pixels);
                (BYTES, sys::SPA_CHUNK_FLAG_NONE)
            } else {
                bytes.fill(0);
                (hollow_bytes, sys::SPA_CHUNK_FLAG_CORRUPTED)
            };
            *data.chunk = sys::spa_chunk {
                offset: 0,
                size,
                stride: STRIDE as i32,
                flags: flags as i32,
            };
            let room = size_of::<sys::spa_meta_cursor>();
            let cursor = sys::spa_buffer_find_meta_data(handle.buffer, sys::SPA_META_Cursor, room);
            if let Some(cursor) = cursor.cast::<sys::spa_meta_cursor>().as_mut() {
                cursor.id = 1;
                cursor.position = self.pointer;
            }
            stream.queue_raw_buffer(handle);
        }
        true
    }
}

fn format(pixels: VideoFormat) -> Vec<u8> {
    serialised(pod::object!(
        SpaTypes::ObjectParamFormat,
        ParamType::EnumFormat,
        pod::property!(FormatProperties::MediaType, Id, MediaType::Video),
        pod::property!(FormatProperties::MediaSubtype, Id, MediaSubtype::Raw),
        pod::property!(FormatProperties::VideoFormat, Id, pixels),
        pod::property!(FormatProperties::VideoSize, Rectangle, SIZE),
        pod::property!(
            FormatProperties::VideoFramerate,
            Fraction,
            Fraction { num: 0, denom: 1 }
        ),
    ))
}

fn buffers() -> Vec<u8> {
    serialised(pod::object!(
        SpaTypes::ObjectParamBuffers,
        ParamType::Buffers,
        Property::new(sys::SPA_PARAM_BUFFERS_buffers, Value::Int(4)),
        Property::new(sys::SPA_PARAM_BUFFERS_blocks, Value::Int(1)),
        Property::new(sys::SPA_PARAM_BUFFERS_size, Value::Int(BYTES as i32)),
        Property::new(sys::SPA_PARAM_BUFFERS_stride, Value::Int(STRIDE as i32)),
    ))
}

fn pointer_place() -> Vec<u8> {
    const WITH_A_BITMAP: i32 = 64 * 64 * 4 + 48;
    serialised(pod::object!(
        SpaTypes::ObjectParamMeta,
        ParamType::Meta,
        Property::new(
            sys::SPA_PARAM_META_type,
            Value::Id(Id(sys::SPA_META_Cursor))
        ),
        Property::new(sys::SPA_PARAM_META_size, Value::Int(WITH_A_BITMAP)),
    ))
}

fn serialised(object: Object) -> Vec<u8> {
    PodSerializer::serialize(Cursor::new(Vec::new()), &Value::Object(object))
        .unwrap()
        .0
        .into_inner()
}

fn as_pod(bytes: &[u8]) -> &Pod {
    Pod::from_bytes(bytes).unwrap()
}
