//! The latest picture of each shared monitor, from PipeWire. Older ones are overwritten, never queued.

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
    stream::{Stream, StreamFlags, StreamRc, StreamState},
};

use super::params;
use crate::{
    desktop::pixels::{BufferLayout, PixelFormat},
    vision::{Frame, Point, Rect},
};

/// How long a stream may take to start, or to come back after a pause.
const FRAME_TIMEOUT: Duration = Duration::from_secs(10);
const FRAME_POLL_INTERVAL: Duration = Duration::from_millis(10);

/// What one monitor last sent.
#[derive(Clone, Default)]
struct MonitorFrame {
    /// `None` until the stream runs, and while it is paused: the screen may change meanwhile.
    layout: Option<BufferLayout>,
    bytes: Vec<u8>,
    /// In the monitor's pixels.
    pointer: Option<Point>,
}

struct LatestFrames {
    frames: Vec<MonitorFrame>,
    failure: Option<String>,
}

#[derive(Clone)]
pub struct PipeWireStreams(Arc<Mutex<LatestFrames>>);

impl PipeWireStreams {
    /// Returns once every monitor has sent a picture.
    pub fn open(remote: OwnedFd, nodes: Vec<u32>) -> Result<Self> {
        let feeds = vec![MonitorFrame::default(); nodes.len()];
        let streams = Self(Arc::new(Mutex::new(LatestFrames {
            frames: feeds,
            failure: None,
        })));
        let receiver = streams.clone();
        thread::spawn(move || {
            receiver
                .run_loop(remote, &nodes)
                .inspect_err(|error| receiver.fail(error))
        });
        drop(streams.wait_for_frames()?);
        Ok(streams)
    }

    fn lock(&self) -> MutexGuard<'_, LatestFrames> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fail(&self, reason: impl ToString) {
        self.lock().failure.get_or_insert(reason.to_string());
    }

    /// Waits until every monitor has a picture.
    fn wait_for_frames(&self) -> Result<MutexGuard<'_, LatestFrames>> {
        let deadline = Instant::now() + FRAME_TIMEOUT;
        loop {
            let latest = self.lock();
            if let Some(reason) = &latest.failure {
                bail!("the screen is no longer shared ({reason}); start again");
            }
            if latest.frames.iter().all(|feed| feed.layout.is_some()) {
                return Ok(latest);
            }
            drop(latest);
            ensure!(
                Instant::now() < deadline,
                "the shared monitor sends no picture; check that PipeWire is running, and start again"
            );
            thread::sleep(FRAME_POLL_INTERVAL);
        }
    }

    pub fn sizes(&self) -> Result<Vec<[i32; 2]>> {
        Ok(self
            .wait_for_frames()?
            .frames
            .iter()
            .filter_map(|feed| Some(feed.layout?.size))
            .collect())
    }

    /// Where on each monitor the pointer is, if the desktop says that it is there.
    pub fn pointers(&self) -> Result<Vec<Option<Point>>> {
        Ok(self
            .wait_for_frames()?
            .frames
            .iter()
            .map(|feed| feed.pointer)
            .collect())
    }

    pub fn crop(&self, monitor: usize, area: Rect) -> Result<Frame> {
        let latest = self.wait_for_frames()?;
        let MonitorFrame {
            layout: raster,
            bytes,
            ..
        } = &latest.frames[monitor];
        let raster = raster.context("the monitor has sent no picture")?;
        raster.crop(area, |offset, row| {
            bytes
                .get(offset..offset + row.len())
                .map(|bytes| row.copy_from_slice(bytes))
        })
    }

    /// Runs until the process ends.
    fn run_loop(&self, remote: OwnedFd, nodes: &[u32]) -> Result<()> {
        pipewire::init();
        let main_loop = MainLoopRc::new(None)?;
        let core = ContextRc::new(&main_loop, None)?.connect_fd_rc(remote, None)?;
        let formats = params::formats()?;
        let mut kept = Vec::new();
        for (monitor, &node) in nodes.iter().enumerate() {
            let role = properties! { "media.type" => "Video", "media.category" => "Capture", "media.role" => "Screen" };
            let stream = StreamRc::new(core.clone(), "bot2048", role)?;
            let (watcher, asker, keeper) = (self.clone(), self.clone(), self.clone());
            let listener = stream
                .add_local_listener::<VideoInfoRaw>()
                .state_changed(move |_, _, _, state| watcher.handle_state_change(monitor, state))
                .param_changed(move |stream, video, id, param| {
                    if let Some(format) = param.filter(|_| id == ParamType::Format.as_raw()) {
                        // Pictures in a format that could not be read are left out.
                        let _ = video.parse(format);
                        let _ =
                            request_buffers(stream, video).inspect_err(|error| asker.fail(error));
                    }
                })
                .process(move |stream, video| {
                    while let Some(mut buffer) = stream.dequeue_buffer() {
                        keeper.store_frame(monitor, &mut buffer, video);
                    }
                })
                .register()?;
            let flags =
                StreamFlags::AUTOCONNECT | StreamFlags::MAP_BUFFERS | StreamFlags::DONT_RECONNECT;
            stream.connect(
                Direction::Input,
                Some(node),
                flags,
                &mut [as_pod(&formats)?],
            )?;
            kept.push((listener, stream));
        }
        main_loop.run();
        Ok(())
    }

    fn handle_state_change(&self, monitor: usize, state: StreamState) {
        match state {
            StreamState::Error(reason) => self.fail(reason),
            StreamState::Unconnected => self.fail("the stream has stopped"),
            // The desktop pauses a stream to agree on a new format or new buffers.
            StreamState::Paused => self.lock().frames[monitor].layout = None,
            StreamState::Connecting | StreamState::Streaming => {}
        }
    }

    fn store_frame(&self, monitor: usize, buffer: &mut Buffer, video: &VideoInfoRaw) {
        let feed = &mut self.lock().frames[monitor];
        let pointer = buffer
            .find_meta::<MetaCursor>()
            .filter(|cursor| cursor.id() != 0)
            .map(MetaCursor::position);
        feed.pointer = pointer.map(|at| Point { x: at.x, y: at.y });
        if let Some((raster, bytes)) = frame_data(buffer, video) {
            feed.layout = Some(raster);
            bytes.clone_into(&mut feed.bytes);
        }
    }
}

/// `None` if the buffer has none, as when only the pointer has moved. GNOME then leaves it empty.
/// KDE leaves its size whole and its bytes stale, and flags it as corrupted.
fn frame_data<'a>(
    buffer: &'a mut Buffer,
    video: &VideoInfoRaw,
) -> Option<(BufferLayout, &'a [u8])> {
    let data = buffer.datas_mut().first_mut()?;
    let chunk = data.chunk();
    if chunk.size() == 0 || chunk.flags().contains(ChunkFlags::CORRUPTED) {
        return None;
    }
    let channels = match video.format() {
        VideoFormat::BGRx | VideoFormat::BGRA => PixelFormat::Bgrx,
        VideoFormat::RGBx | VideoFormat::RGBA => PixelFormat::Rgbx,
        _ => return None,
    };
    let size = [video.size().width, video.size().height].map(|size| size as i32);
    let raster = BufferLayout {
        size,
        stride: chunk.stride().max(4 * size[0]) as usize,
        format: channels,
        is_bottom_up: false,
    };
    let start = chunk.offset() as usize;
    let end = start + chunk.size() as usize;
    Some((raster, data.data()?.get(start..end)?))
}

fn request_buffers(stream: &Stream, video: &VideoInfoRaw) -> Result<()> {
    let (buffers, pointer_place) = (params::buffers(video)?, params::cursor_metadata()?);
    Ok(stream.update_params(&mut [as_pod(&buffers)?, as_pod(&pointer_place)?])?)
}

fn as_pod(bytes: &[u8]) -> Result<&Pod> {
    Pod::from_bytes(bytes).context("a parameter of the stream is malformed")
}
