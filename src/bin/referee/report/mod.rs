//! Renderings of the record.

pub mod attention;
pub mod concerns;
pub mod gradebook;
pub mod html;
mod items;
pub mod junit;
pub mod questions;
pub mod row;
pub mod similar;
pub mod text;
pub mod upload;
