//! Receives the latest frame of each shared monitor from PipeWire. Older frames are overwritten,
//! never queued.

use std::{
    os::fd::OwnedFd,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
use pipewire::{
    buffer::Buffer,
    context::ContextRc,
    main_loop::MainLoopRc,
    properties::properties,
    spa::{
        buffer::{ChunkFlags, meta::MetaCursor},
        param::{
            ParamType,
            video::{VideoFormat, VideoInfoRaw},
        },
        pod::Pod,
        utils::Direction,
    },
    stream::{Stream, StreamFlags, StreamListener, StreamRc, StreamState},
};

use super::{params, refresh::StreamRefresh};
use crate::{
    desktop::pixels::{BufferLayout, PixelFormat},
    vision::{Frame, Point, Rect},
};

/// How long a stream may take to start, or to come back after a pause.
const FRAME_TIMEOUT: Duration = Duration::from_secs(10);
const FRAME_POLL_INTERVAL: Duration = Duration::from_millis(10);
/// How often each stream's [`StreamRefresh`] is asked what to do.
const REFRESH_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// What one monitor last sent.
#[derive(Clone, Default)]
struct MonitorFrame {
    /// `None` until the stream runs, and while the desktop pauses it: the screen may change
    /// meanwhile.
    layout: Option<BufferLayout>,
    bytes: Vec<u8>,
    /// The pointer's position in the monitor's pixels. `None` if it is hidden or elsewhere.
    pointer: Option<Point>,
    refresh: StreamRefresh,
}

/// The state shared with the PipeWire thread.
struct PipeWireState {
    /// One for each monitor.
    frames: Vec<MonitorFrame>,
    /// The first reason for which a stream has stopped.
    failure: Option<String>,
}

/// A handle to the streams of all shared monitors, which a background thread receives.
#[derive(Clone)]
pub struct PipeWireStreams(Arc<Mutex<PipeWireState>>);

impl PipeWireStreams {
    /// Connects to one PipeWire node for each monitor, and returns once each has sent a frame.
    pub fn open(remote: OwnedFd, nodes: Vec<u32>) -> Result<Self> {
        let streams = Self(Arc::new(Mutex::new(PipeWireState {
            frames: vec![MonitorFrame::default(); nodes.len()],
            failure: None,
        })));
        let receiver = streams.clone();
        thread::spawn(move || {
            if let Err(error) = receiver.run_loop(remote, &nodes) {
                receiver.fail(error);
            }
        });
        drop(streams.wait_for_frames()?);
        Ok(streams)
    }

    fn lock(&self) -> MutexGuard<'_, PipeWireState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fail(&self, reason: impl ToString) {
        self.lock().failure.get_or_insert(reason.to_string());
    }

    /// Waits until every monitor has a frame. Fails on a timeout, or if a stream has stopped.
    fn wait_for_frames(&self) -> Result<MutexGuard<'_, PipeWireState>> {
        let deadline = Instant::now() + FRAME_TIMEOUT;
        loop {
            let latest = self.lock();
            if let Some(reason) = &latest.failure {
                bail!("the screen is no longer shared ({reason}); start again");
            }
            if latest.frames.iter().all(|frame| frame.layout.is_some()) {
                return Ok(latest);
            }
            drop(latest);
            ensure!(
                Instant::now() < deadline,
                "the shared monitor sends no picture; check that PipeWire is running, and \
                 start again"
            );
            thread::sleep(FRAME_POLL_INTERVAL);
        }
    }

    /// Each monitor's width and height, in pixels.
    pub fn sizes(&self) -> Result<Vec<[i32; 2]>> {
        Ok(self
            .wait_for_frames()?
            .frames
            .iter()
            .filter_map(|frame| Some(frame.layout?.size))
            .collect())
    }

    /// The pointer's position on each monitor. `None` where the desktop does not report it.
    pub fn pointers(&self) -> Result<Vec<Option<Point>>> {
        Ok(self
            .wait_for_frames()?
            .frames
            .iter()
            .map(|frame| frame.pointer)
            .collect())
    }

    /// Copies `area`, in the monitor's own pixels, from its latest frame.
    pub fn crop(&self, monitor: usize, area: Rect) -> Result<Frame> {
        let latest = self.wait_for_frames()?;
        let MonitorFrame { layout, bytes, .. } = &latest.frames[monitor];
        let layout = layout.context("the monitor has sent no picture")?;
        layout.crop(area, |offset, row| {
            bytes
                .get(offset..offset + row.len())
                .map(|bytes| row.copy_from_slice(bytes))
        })
    }

    /// Connects the streams, and runs PipeWire's main loop until the process ends.
    fn run_loop(&self, remote: OwnedFd, nodes: &[u32]) -> Result<()> {
        pipewire::init();
        let main_loop = MainLoopRc::new(None)?;
        let core = ContextRc::new(&main_loop, None)?.connect_fd_rc(remote, None)?;
        let formats = params::formats()?;
        // A stream stops when it or its listener is dropped.
        let mut connected = Vec::new();
        for (monitor, &node) in nodes.iter().enumerate() {
            let role = properties! {
                "media.type" => "Video",
                "media.category" => "Capture",
                "media.role" => "Screen",
            };
            let stream = StreamRc::new(core.clone(), "bot2048", role)?;
            let listener = self.add_listener(&stream, monitor)?;
            let flags =
                StreamFlags::AUTOCONNECT | StreamFlags::MAP_BUFFERS | StreamFlags::DONT_RECONNECT;
            stream.connect(
                Direction::Input,
                Some(node),
                flags,
                &mut [as_pod(&formats)?],
            )?;
            connected.push((listener, stream));
        }
        let streams = self.clone();
        let timer = main_loop.loop_().add_timer(move |_| {
            for (monitor, (_, stream)) in connected.iter().enumerate() {
                if let Err(error) = streams.refresh(monitor, stream) {
                    streams.fail(error);
                }
            }
        });
        timer
            .update_timer(Some(REFRESH_POLL_INTERVAL), Some(REFRESH_POLL_INTERVAL))
            .into_result()?;
        main_loop.run();
        Ok(())
    }

    /// Pauses or resumes the monitor's stream, if its [`StreamRefresh`] calls for that.
    fn refresh(&self, monitor: usize, stream: &Stream) -> Result<()> {
        let activity = self.lock().frames[monitor].refresh.poll(Instant::now());
        if let Some(is_active) = activity {
            stream.set_active(is_active)?;
        }
        Ok(())
    }

    /// Registers the callbacks of one monitor's stream.
    fn add_listener(
        &self,
        stream: &Stream,
        monitor: usize,
    ) -> Result<StreamListener<VideoInfoRaw>> {
        let on_state = self.clone();
        let on_param = self.clone();
        let on_buffer = self.clone();
        Ok(stream
            .add_local_listener::<VideoInfoRaw>()
            .state_changed(move |_, _, _, state| on_state.handle_state_change(monitor, state))
            .param_changed(move |stream, video, id, param| {
                if id == ParamType::Format.as_raw()
                    && let Some(format) = param
                {
                    // Frames in a format that could not be parsed are skipped.
                    let _ = video.parse(format);
                    if let Err(error) = request_buffers(stream, video) {
                        on_param.fail(error);
                    }
                }
            })
            .process(move |stream, video| {
                while let Some(mut buffer) = stream.dequeue_buffer() {
                    on_buffer.store_frame(monitor, &mut buffer, video);
                }
            })
            .register()?)
    }

    fn handle_state_change(&self, monitor: usize, state: StreamState) {
        match state {
            StreamState::Error(reason) => self.fail(reason),
            StreamState::Unconnected => self.fail("the stream has stopped"),
            StreamState::Paused => {
                let frame = &mut self.lock().frames[monitor];
                // The desktop pauses a stream to agree on a new format or new buffers.
                if !frame.refresh.has_paused_stream() {
                    frame.layout = None;
                }
            }
            StreamState::Connecting | StreamState::Streaming => {}
        }
    }

    fn store_frame(&self, monitor: usize, buffer: &mut Buffer, video: &VideoInfoRaw) {
        let frame = &mut self.lock().frames[monitor];
        frame.pointer = buffer
            .find_meta::<MetaCursor>()
            .filter(|cursor| cursor.id() != 0)
            .map(MetaCursor::position)
            .map(|at| Point { x: at.x, y: at.y });
        if let Some((layout, bytes)) = frame_data(buffer, video) {
            frame.layout = Some(layout);
            if bytes != frame.bytes {
                bytes.clone_into(&mut frame.bytes);
                frame.refresh.note_change(Instant::now());
            }
        }
    }
}

/// The layout and pixels of the buffer's frame. `None` if it has none, as when only the pointer has
/// moved. GNOME then leaves the buffer empty. KDE leaves its full size and stale bytes, and flags
/// it as corrupted.
fn frame_data<'a>(
    buffer: &'a mut Buffer,
    video: &VideoInfoRaw,
) -> Option<(BufferLayout, &'a [u8])> {
    let data = buffer.datas_mut().first_mut()?;
    let chunk = data.chunk();
    if chunk.size() == 0 || chunk.flags().contains(ChunkFlags::CORRUPTED) {
        return None;
    }
    let format = match video.format() {
        VideoFormat::BGRx | VideoFormat::BGRA => PixelFormat::Bgrx,
        VideoFormat::RGBx | VideoFormat::RGBA => PixelFormat::Rgbx,
        _ => return None,
    };
    let size = [video.size().width, video.size().height].map(|size| size as i32);
    let layout = BufferLayout {
        size,
        stride: chunk.stride().max(4 * size[0]) as usize,
        format,
        is_bottom_up: false,
    };
    let start = chunk.offset() as usize;
    let end = start + chunk.size() as usize;
    Some((layout, data.data()?.get(start..end)?))
}

fn request_buffers(stream: &Stream, video: &VideoInfoRaw) -> Result<()> {
    let buffers = params::buffers(video)?;
    let cursor = params::cursor_metadata()?;
    Ok(stream.update_params(&mut [as_pod(&buffers)?, as_pod(&cursor)?])?)
}

fn as_pod(bytes: &[u8]) -> Result<&Pod> {
    Pod::from_bytes(bytes).context("a parameter of the stream is malformed")
}
