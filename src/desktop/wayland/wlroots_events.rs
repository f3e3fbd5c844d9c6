//! Handles a wlroots compositor's events, and keeps the state that they report.

use wayland_client::{
    Connection, Dispatch, QueueHandle, WEnum, delegate_noop, event_created_child,
    globals::GlobalListContents,
    protocol::{
        wl_buffer::WlBuffer,
        wl_output::{self, Transform, WlOutput},
        wl_registry::{self, WlRegistry},
        wl_seat::WlSeat,
        wl_shm::{Format, WlShm},
        wl_shm_pool::WlShmPool,
    },
};
use wayland_protocols_misc::zwp_virtual_keyboard_v1::client::{
    zwp_virtual_keyboard_manager_v1::ZwpVirtualKeyboardManagerV1,
    zwp_virtual_keyboard_v1::ZwpVirtualKeyboardV1,
};
use wayland_protocols_wlr::{
    foreign_toplevel::v1::client::{
        zwlr_foreign_toplevel_handle_v1::{self as toplevel, ZwlrForeignToplevelHandleV1},
        zwlr_foreign_toplevel_manager_v1::{self as toplevels, ZwlrForeignToplevelManagerV1},
    },
    screencopy::v1::client::{
        zwlr_screencopy_frame_v1::{self as frame, ZwlrScreencopyFrameV1},
        zwlr_screencopy_manager_v1::ZwlrScreencopyManagerV1,
    },
    virtual_pointer::v1::client::{
        zwlr_virtual_pointer_manager_v1::ZwlrVirtualPointerManagerV1,
        zwlr_virtual_pointer_v1::ZwlrVirtualPointerV1,
    },
};

/// A monitor.
pub struct WaylandOutput {
    pub handle: WlOutput,
    /// Width and height, in pixels.
    pub size: [i32; 2],
    pub scale: i32,
    /// `false` if the monitor is rotated or flipped.
    pub is_upright: bool,
}

/// The format and dimensions of a shared-memory buffer.
#[derive(Clone, Copy, PartialEq)]
pub struct BufferShape {
    pub format: Format,
    pub width: i32,
    pub height: i32,
    /// Bytes from one row to the next.
    pub stride: i32,
}

/// The state of the capture in progress.
#[derive(Default)]
pub struct ScreencopyState {
    /// The buffer that the compositor wants. `None` until it has said.
    pub buffer_shape: Option<BufferShape>,
    pub is_bottom_up: bool,
    /// `None` until the capture has finished or failed.
    pub has_succeeded: Option<bool>,
}

/// Everything that the compositor has reported so far.
#[derive(Default)]
pub struct WlrootsState {
    pub outputs: Vec<WaylandOutput>,
    pub capture: ScreencopyState,
    /// The window that has the focus, if any has.
    pub focused: Option<ZwlrForeignToplevelHandleV1>,
}

impl Dispatch<WlOutput, ()> for WlrootsState {
    fn event(
        state: &mut Self,
        handle: &WlOutput,
        event: wl_output::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let Some(output) = state
            .outputs
            .iter_mut()
            .find(|output| output.handle == *handle)
        else {
            return;
        };
        match event {
            wl_output::Event::Geometry { transform, .. } => {
                output.is_upright = transform == WEnum::Value(Transform::Normal)
            }
            wl_output::Event::Scale { factor } => output.scale = factor,
            wl_output::Event::Mode {
                flags: WEnum::Value(flags),
                width,
                height,
                ..
            } if flags.contains(wl_output::Mode::Current) => output.size = [width, height],
            _ => {}
        }
    }
}

impl Dispatch<ZwlrScreencopyFrameV1, ()> for WlrootsState {
    fn event(
        Self { capture, .. }: &mut Self,
        _: &ZwlrScreencopyFrameV1,
        event: frame::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        match event {
            frame::Event::Buffer {
                format: WEnum::Value(format),
                width,
                height,
                stride,
            } => {
                capture.buffer_shape = Some(BufferShape {
                    format,
                    width: width as i32,
                    height: height as i32,
                    stride: stride as i32,
                })
            }
            frame::Event::Flags {
                flags: WEnum::Value(flags),
            } => capture.is_bottom_up = flags.contains(frame::Flags::YInvert),
            frame::Event::Ready { .. } => capture.has_succeeded = Some(true),
            frame::Event::Failed => capture.has_succeeded = Some(false),
            _ => {}
        }
    }
}

impl Dispatch<ZwlrForeignToplevelHandleV1, ()> for WlrootsState {
    fn event(
        state: &mut Self,
        window: &ZwlrForeignToplevelHandleV1,
        event: toplevel::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        let has_focus = match event {
            toplevel::Event::State { state } => state
                .as_chunks()
                .0
                .contains(&(toplevel::State::Activated as u32).to_ne_bytes()),
            toplevel::Event::Closed => {
                window.destroy();
                false
            }
            _ => return,
        };
        if has_focus {
            state.focused = Some(window.clone());
        } else if state.focused.as_ref() == Some(window) {
            state.focused = None;
        }
    }
}

impl Dispatch<ZwlrForeignToplevelManagerV1, ()> for WlrootsState {
    fn event(
        _: &mut Self,
        _: &ZwlrForeignToplevelManagerV1,
        _: toplevels::Event,
        (): &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }

    event_created_child!(WlrootsState, ZwlrForeignToplevelManagerV1, [
        toplevels::EVT_TOPLEVEL_OPCODE => (ZwlrForeignToplevelHandleV1, ())
    ]);
}

impl Dispatch<WlRegistry, GlobalListContents> for WlrootsState {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

delegate_noop!(WlrootsState: ignore WlSeat);
delegate_noop!(WlrootsState: ignore WlShm);
delegate_noop!(WlrootsState: ignore WlBuffer);
delegate_noop!(WlrootsState: WlShmPool);
delegate_noop!(WlrootsState: ZwlrScreencopyManagerV1);
delegate_noop!(WlrootsState: ZwpVirtualKeyboardManagerV1);
delegate_noop!(WlrootsState: ZwpVirtualKeyboardV1);
delegate_noop!(WlrootsState: ZwlrVirtualPointerManagerV1);
delegate_noop!(WlrootsState: ZwlrVirtualPointerV1);
