//! Contacts on a device: their colours, their layout and the passes over them.

use super::PHYSICS;
use crate::launch::{Arg, Items, value};
use crate::{Buffer, Gpu, Result};
use ghostlight_core::physics::{Anchor, Body, COLORS, Link, Stepping};

/// Rounds of colouring between two looks at how many contacts are left.
const ROUNDS: usize = 4;

pub(super) struct Contacts {
    gpu: Gpu,
    pub pairs: Buffer<[u32; 2]>,
    pub links: Buffer<Link>,
    pub len: u32,
    pub next_pairs: Buffer<[u32; 2]>,
    next_links: Buffer<Link>,
    /// The newcomers, and later each contact's place within its colour.
    list: Buffer<u32>,
    taken: Buffer<u32>,
    claims: Buffer<u32>,
    /// What every pass reads, and the rest.
    slots: [Buffer<[u32; 8]>; 2],
    starts: [u32; COLORS + 2],
    pub status: Buffer<u32>,
}

impl Contacts {
    pub fn new(gpu: &Gpu, bodies: usize, pairs: usize) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            pairs: Buffer::new(gpu, pairs)?,
            links: Buffer::new(gpu, pairs)?,
            len: 0,
            next_pairs: Buffer::new(gpu, pairs)?,
            next_links: Buffer::new(gpu, pairs)?,
            list: Buffer::new(gpu, pairs)?,
            taken: Buffer::new(gpu, bodies)?,
            claims: Buffer::new(gpu, bodies)?,
            slots: [Buffer::new(gpu, pairs)?, Buffer::new(gpu, pairs)?],
            starts: [0; _],
            status: Buffer::new(gpu, COLORS + 1)?,
        })
    }

    pub fn store_links(&mut self) -> Result<()> {
        let count = self.starts[COLORS + 1];
        self.gpu.for_each(
            "gl_store_links",
            count,
            &[value(&count), self.slots[0].arg(), self.slots[1].arg(), self.links.arg()],
        )
    }

    /// Adopts the first `count` of the next pairs. `spare` has room for as many.
    pub fn renew(
        &mut self,
        count: u32,
        bodies: &Buffer<Body>,
        [old, new]: [&Buffer<Anchor>; 2],
        spare: &mut Buffer<u64>,
    ) -> Result<()> {
        self.taken.fill(bodies.len(), 0)?;
        self.claims.fill(bodies.len(), u32::MAX)?;
        self.status.fill(1, 0)?;
        let [a, b, c, d, e, f] = [
            self.next_pairs.arg(),
            self.next_links.arg(),
            bodies.arg(),
            self.taken.arg(),
            self.list.arg(),
            self.status.arg(),
        ];
        let arguments = [
            value(&count),
            a,
            b,
            c,
            d,
            e,
            f,
            value(&self.len),
            self.pairs.arg(),
            self.links.arg(),
            old.arg(),
            new.arg(),
        ];
        self.gpu.for_each("gl_renew", count, &arguments)?;
        let [newcomers] = self.status.head()?;
        let mut waiting = newcomers;
        while waiting > 0 {
            for kernel in ["gl_claim", "gl_color"].into_iter().cycle().take(2 * ROUNDS) {
                self.gpu.for_each(
                    kernel,
                    newcomers,
                    &[value(&newcomers), a, b, c, d, e, f, self.claims.arg()],
                )?;
            }
            [waiting] = self.status.head()?;
        }
        std::mem::swap(&mut self.pairs, &mut self.next_pairs);
        std::mem::swap(&mut self.links, &mut self.next_links);
        self.len = count;
        self.lay_out(bodies, spare)
    }

    fn lay_out(&mut self, bodies: &Buffer<Body>, spare: &mut Buffer<u64>) -> Result<()> {
        self.status.fill(COLORS + 1, 0)?;
        let (count, links, offsets) = (value(&self.len), self.links.arg(), self.list.arg());
        self.gpu.launch(
            &PHYSICS,
            "gl_count_colors",
            Items::part(0..self.len as usize, 256),
            &[count, links, offsets, self.status.arg()],
        )?;
        let counts = self.status.head::<{ COLORS + 1 }>()?;
        (0..=COLORS).for_each(|color| self.starts[color + 1] = self.starts[color] + counts[color]);
        if let uncolored @ 1.. = counts[COLORS] {
            self.gpu.for_each(
                "gl_list_uncolored",
                self.len,
                &[count, links, offsets, spare.arg()],
            )?;
            spare.sort_runs(uncolored, uncolored)?;
            self.gpu.for_each(
                "gl_place_uncolored",
                uncolored,
                &[value(&uncolored), spare.arg(), offsets],
            )?;
        }
        let arguments = [
            count,
            self.pairs.arg(),
            links,
            bodies.arg(),
            offsets,
            value(&self.starts),
            self.slots[0].arg(),
            self.slots[1].arg(),
        ];
        self.gpu.for_each("gl_lay_out", self.len, &arguments)
    }

    /// Queues one pass: colour by colour if it changes velocities, and else all at once.
    pub fn run(
        &self,
        kernel: &'static str,
        by_color: bool,
        stepping: &Stepping,
        [velocities, places]: [Arg<'_>; 2],
    ) -> Result<()> {
        let launch = |first: u32, end: u32, items: Items| {
            let arguments = [
                value(stepping),
                value(&first),
                value(&end),
                self.slots[0].arg(),
                self.slots[1].arg(),
                velocities,
                places,
            ];
            self.gpu.launch(&PHYSICS, kernel, items, &arguments)
        };
        let [.., uncolored, end] = self.starts;
        if !by_color {
            return launch(0, end, Items::count(end as usize));
        }
        for color in self.starts[..=COLORS].windows(2) {
            launch(color[0], color[1], Items::count((color[1] - color[0]) as usize))?;
        }
        launch(uncolored, end, Items::part(0..usize::from(uncolored < end), 1))
    }
}
