//! Image filters on either back end.

use super::{Host, Memory};
use anyhow::Result;
use bytemuck::Pod;
use ghostlight_core::image::{Filter, Image, ImageMut, Layout};
use ghostlight_gpu::{Buffer, Gpu, image::Filters};

/// The routines of [`ghostlight_core::image`].
pub trait Images: Memory {
    /// The working memory of filters.
    type Filters: Send;

    /// Working memory that grows as needed.
    fn filters(&self) -> Result<Self::Filters>;
    /// Filters one image into another. Each buffer holds exactly the bytes of its layout.
    fn filter<S: Pod + Send + Sync, T: Pod + Send + Sync>(
        &self,
        filters: &mut Self::Filters,
        filter: &Filter,
        source: (&Self::Buffer<S>, Layout),
        target: (&mut Self::Buffer<T>, Layout),
    ) -> Result<()>;
}

impl Images for Host {
    type Filters = Vec<u64>;

    fn filters(&self) -> Result<Vec<u64>> {
        Ok(Vec::new())
    }
    fn filter<S: Pod + Send + Sync, T: Pod + Send + Sync>(
        &self,
        scratch: &mut Vec<u64>,
        filter: &Filter,
        (source, from): (&Vec<S>, Layout),
        (target, to): (&mut Vec<T>, Layout),
    ) -> Result<()> {
        let needed = filter.scratch_len(from)? * self.executor.threads();
        if scratch.len() < needed {
            *scratch = self.buffer(needed)?;
        }
        let source = Image::from_bytes(bytemuck::cast_slice(source), from, from.row_bytes())?;
        let mut target =
            ImageMut::from_bytes(bytemuck::cast_slice_mut(target), to, to.row_bytes())?;
        Ok(filter.apply(*self, source, &mut target, scratch)?)
    }
}

impl Images for Gpu {
    type Filters = Filters;

    fn filters(&self) -> Result<Filters> {
        Ok(Filters::new(self)?)
    }
    fn filter<S: Pod + Send + Sync, T: Pod + Send + Sync>(
        &self,
        filters: &mut Filters,
        filter: &Filter,
        source: (&Buffer<S>, Layout),
        target: (&mut Buffer<T>, Layout),
    ) -> Result<()> {
        Ok(filters.apply(filter, source, target)?)
    }
}
