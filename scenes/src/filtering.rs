//! Chains of filters, which stay on the device from the first to the last.

use crate::backend::Backend;
use crate::files::Picture;
use anyhow::Result;
use bytemuck::Pod;
use ghostlight_core::frame::Size;
use ghostlight_core::image::{Depth, Filter, Layout, Margin, Sampling, Transfer, rotated_size};
use std::str::FromStr;

/// Filters, each with the layout that it gives.
#[derive(Clone, Debug)]
pub struct Chain {
    source: Layout,
    links: Vec<(Filter, Layout)>,
}

impl Chain {
    /// A chain that changes nothing yet.
    pub fn new(source: Layout) -> Self {
        Self { source, links: Vec::new() }
    }

    /// Empties the chain, and keeps its memory.
    pub fn clear(&mut self) {
        self.links.clear();
    }

    /// The layout of the result.
    pub fn result(&self) -> Layout {
        self.links.last().map_or(self.source, |link| link.1)
    }

    /// Adds a filter that gives `layout`.
    pub fn push(&mut self, filter: Filter, layout: Layout) {
        self.links.push((filter, layout));
    }

    /// Adds a change of depth or of transfer, unless it would change nothing.
    pub fn convert(&mut self, transfer: Transfer, depth: Depth) {
        if (transfer, depth) != (Transfer::Keep, self.result().depth) {
            self.push(Filter::Convert(transfer), Layout { depth, ..self.result() });
        }
    }

    /// Adds a step. With `expand`, a rotation's canvas grows to hold the whole picture.
    pub fn step(&mut self, Step(filter): Step, expand: bool) -> Result<()> {
        let mut layout = self.result();
        if let (Filter::Rotate { angle, .. }, true) = (filter, expand) {
            layout.size = rotated_size(layout.size, angle)?;
        }
        self.push(filter, layout);
        Ok(())
    }

    /// The margin of all the filters together, if there are any and each has one.
    pub(crate) fn margin(&self) -> Option<Margin> {
        let (mut total, mut layout) = (Margin { rows: 0, grain: 1 }, self.source);
        for (filter, next) in &self.links {
            let Margin { rows, grain } = filter.margin(layout).ok()??;
            total.rows = total.rows.checked_add(rows)?;
            if !total.grain.is_multiple_of(grain) {
                total.grain = total.grain.checked_mul(grain)?;
            }
            layout = *next;
        }
        (!self.links.is_empty()).then_some(total)
    }

    /// A chain that has a margin, for a part of its picture.
    pub(crate) fn for_part(&self, size: Size) -> Self {
        let links = self.links.iter().map(|&(filter, layout)| (filter, Layout { size, ..layout }));
        Self { source: Layout { size, ..self.source }, links: links.collect() }
    }

    /// Runs the chain over a picture's samples.
    pub fn apply<B: Backend>(&self, backend: &B, picture: Picture) -> Result<Picture> {
        let (mut filters, mut layout) = (backend.filters()?, self.source);
        let (mut current, mut spare) = (backend.adopt(picture.bytes)?, backend.buffer::<u8>(0)?);
        for (filter, next) in &self.links {
            backend.resize(&mut spare, next.bytes())?;
            backend.filter(&mut filters, filter, (&current, layout), (&mut spare, *next))?;
            (current, spare, layout) = (spare, current, *next);
        }
        Ok(Picture { bytes: backend.release(current)?, layout, ..picture })
    }
}

/// Runs chains again and again without allocating, and without changing their source.
pub(crate) struct Runner<B: Backend> {
    filters: B::Filters,
    buffers: [B::Buffer<u8>; 2],
}

impl<B: Backend> Runner<B> {
    pub fn new(backend: &B) -> Result<Self> {
        Ok(Self { filters: backend.filters()?, buffers: [backend.buffer(0)?, backend.buffer(0)?] })
    }

    /// The chain's last filter writes `target`, so it must have one.
    pub fn run<T: Pod + Send + Sync>(
        &mut self,
        backend: &B,
        chain: &Chain,
        source: &B::Buffer<u8>,
        target: &mut B::Buffer<T>,
    ) -> Result<()> {
        let ([current, spare], mut layout) = (&mut self.buffers, chain.source);
        for (index, (filter, next)) in chain.links.iter().enumerate() {
            let from = (if index == 0 { source } else { &*current }, layout);
            if index + 1 == chain.links.len() {
                return backend.filter(&mut self.filters, filter, from, (target, *next));
            }
            backend.resize(spare, next.bytes())?;
            backend.filter(&mut self.filters, filter, from, (&mut *spare, *next))?;
            std::mem::swap(current, spare);
            layout = *next;
        }
        Ok(())
    }
}

/// A filter as the command line names it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step(pub Filter);

impl Step {
    /// A turn about the middle. Whole turns are taken off first, so quarter turns stay exact.
    pub fn rotate(degrees: f64, sampling: Sampling) -> Self {
        Self(Filter::Rotate {
            angle: (degrees % 360.0).to_radians() as f32,
            center: None,
            sampling,
        })
    }
}

impl FromStr for Step {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, value) = text.split_once('=').unwrap_or((text, ""));
        let number = value.trim().parse::<f64>().ok().filter(|number| number.is_finite());
        match name.trim().to_lowercase().as_str() {
            "invert" if !text.contains('=') => Ok(Self(Filter::Invert)),
            "box" => {
                let width = value.trim().parse::<u32>().ok().filter(|width| width % 2 == 1);
                width
                    .map(|width| Self(Filter::Box { width }))
                    .ok_or("a box's width must be an odd whole number, such as box=5")
            }
            "gaussian" => {
                let sigma = number
                    .filter(|sigma| *sigma >= 0.0)
                    .map(|sigma| sigma.min(f32::MAX.into()) as f32);
                sigma
                    .map(|sigma| Self(Filter::Gaussian { sigma }))
                    .ok_or("sigma must be a number that is not negative, such as gaussian=2.5")
            }
            "rotate" => number
                .map(|degrees| Self::rotate(degrees, Sampling::Bilinear))
                .ok_or("the angle must be a number of degrees, such as rotate=30"),
            _ => Err("expected invert, box=WIDTH, gaussian=SIGMA or rotate=DEGREES"),
        }
    }
}
