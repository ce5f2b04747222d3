//! Passes an open file to another process, through a socket.

use std::mem;
use std::os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

use anyhow::{Context, Result};
use libc::c_int;

/// A control message that carries one descriptor.
#[repr(C)]
struct Rights {
    header: libc::cmsghdr,
    descriptor: c_int,
}

/// Calls `transfer` with a message of one byte that carries `descriptor`, and gives the one that it then holds.
fn with_message(descriptor: RawFd, transfer: impl FnOnce(&mut libc::msghdr) -> isize) -> Option<RawFd> {
    // SAFETY: both are plain numbers and pointers, for which zero is valid.
    let (mut rights, mut message): (Rights, libc::msghdr) = unsafe { mem::zeroed() };
    rights.header.cmsg_len = (mem::offset_of!(Rights, descriptor) + size_of::<c_int>()) as _;
    rights.header.cmsg_level = libc::SOL_SOCKET;
    rights.header.cmsg_type = libc::SCM_RIGHTS;
    rights.descriptor = descriptor;
    let mut byte = 0_u8;
    let mut data = libc::iovec { iov_base: (&raw mut byte).cast(), iov_len: 1 };
    message.msg_iov = &raw mut data;
    message.msg_iovlen = 1;
    message.msg_control = (&raw mut rights).cast();
    message.msg_controllen = size_of::<Rights>() as _;
    (transfer(&mut message) == 1 && rights.descriptor >= 0).then_some(rights.descriptor)
}

pub fn send(socket: &UnixStream, file: impl AsFd) -> Result<()> {
    // SAFETY: the message points to live buffers.
    let transfer =
        |message: &mut libc::msghdr| unsafe { libc::sendmsg(socket.as_raw_fd(), message, libc::MSG_NOSIGNAL) };
    with_message(file.as_fd().as_raw_fd(), transfer).map(drop).context("cannot reach the supervisor")
}

/// Gives nothing once the other end is closed.
pub fn receive(socket: &UnixStream) -> Option<OwnedFd> {
    // SAFETY: the message points to live buffers.
    let descriptor = with_message(-1, |message| unsafe { libc::recvmsg(socket.as_raw_fd(), message, 0) })?;
    // SAFETY: the kernel has just made this descriptor.
    Some(unsafe { OwnedFd::from_raw_fd(descriptor) })
}
