//! Renderings of the record.

pub mod attention;
pub mod concerns;
pub mod faults;
pub mod gradebook;
pub mod html;
pub mod items;
pub mod junit;
mod listing;
pub mod questions;
pub mod row;
pub mod sharing;
pub mod similar;
pub mod text;
pub mod upload;
