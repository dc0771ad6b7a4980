//! Numbers from accessors of any component type, stride and sparseness.
//!
//! The `gltf` crate's typed readers trust the file, and panic on a wrong type or count.

use super::file::File;
use anyhow::{Context, Result, ensure};
use ghostlight_core::ray::MAX_PRIMITIVES;
use gltf::accessor::{DataType, sparse::IndexType};
use gltf::{Accessor, buffer::View};

/// A component as stored; a float64 holds every type exactly.
fn component(bytes: &[u8], data_type: DataType, normalized: bool) -> f64 {
    let (value, one) = match (data_type, bytes) {
        (DataType::U8, &[a]) => (f64::from(a), 255.0),
        (DataType::I8, &[a]) => (f64::from(a as i8), 127.0),
        (DataType::U16, &[a, b]) => (f64::from(u16::from_le_bytes([a, b])), 65_535.0),
        (DataType::I16, &[a, b]) => (f64::from(i16::from_le_bytes([a, b])), 32_767.0),
        (DataType::U32, &[a, b, c, d]) => return f64::from(u32::from_le_bytes([a, b, c, d])),
        (_, &[a, b, c, d]) => return f64::from(f32::from_le_bytes([a, b, c, d])),
        _ => (f64::NAN, 1.0),
    };
    if normalized { (value / one).max(-1.0) } else { value }
}

impl File {
    /// The bytes of each of `count` elements.
    fn elements(
        &self,
        view: &View<'_>,
        offset: usize,
        size: usize,
        count: usize,
    ) -> Result<impl Iterator<Item = &[u8]> + use<'_>> {
        let stride = view.stride().unwrap_or(size);
        ensure!(stride >= size, "its stride is shorter than an element");
        let length =
            count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = self.view(view)?.get(offset..).and_then(|rest| rest.get(..length));
        Ok(bytes
            .context("it goes past the end of its buffer view")?
            .chunks(stride)
            .map(move |element| &element[..size]))
    }

    fn read_with<T: Copy + Default, const N: usize>(
        &self,
        accessor: &Accessor<'_>,
        convert: impl Fn(f64) -> Option<T>,
    ) -> Result<Vec<[T; N]>> {
        let (count, size, data_type) = (accessor.count(), accessor.size(), accessor.data_type());
        let found = accessor.dimensions().multiplicity();
        ensure!(found == N, "its elements have {found} components where {N} are needed");
        ensure!(
            count <= 3 * MAX_PRIMITIVES,
            "its count is past the limit of 50 million primitives"
        );
        let decode = |bytes: &[u8]| {
            let mut element = [T::default(); N];
            for (value, bytes) in element.iter_mut().zip(bytes.chunks(data_type.size())) {
                let number = component(bytes, data_type, accessor.normalized());
                *value = convert(number).with_context(|| {
                    format!("it holds the value {number}, which is not allowed")
                })?;
            }
            Ok(element)
        };
        let mut values = match accessor.view() {
            Some(view) => self
                .elements(&view, accessor.offset(), size, count)?
                .map(decode)
                .collect::<Result<_>>()?,
            None => vec![[T::default(); N]; count],
        };
        if let Some(sparse) = accessor.sparse() {
            let (indices, replacements) = (sparse.indices(), sparse.values());
            let index_type = match indices.index_type() {
                IndexType::U8 => DataType::U8,
                IndexType::U16 => DataType::U16,
                IndexType::U32 => DataType::U32,
            };
            let indices = self.elements(
                &indices.view(),
                indices.offset(),
                index_type.size(),
                sparse.count(),
            )?;
            for (index, bytes) in indices.zip(self.elements(
                &replacements.view(),
                replacements.offset(),
                size,
                sparse.count(),
            )?) {
                let index = component(index, index_type, false) as usize;
                *values.get_mut(index).context("a sparse index is out of range")? = decode(bytes)?;
            }
        }
        Ok(values)
    }

    /// Finite floats, with normalised integers scaled as the specification says.
    pub fn floats<const N: usize>(&self, accessor: &Accessor<'_>) -> Result<Vec<[f32; N]>> {
        self.read_with(accessor, |value| value.is_finite().then_some(value as f32))
            .with_context(|| format!("accessors[{}]", accessor.index()))
    }

    /// Whole numbers below `limit`.
    pub fn indices<const N: usize>(
        &self,
        accessor: &Accessor<'_>,
        limit: usize,
    ) -> Result<Vec<[u32; N]>> {
        self.read_with(accessor, |value| {
            (value.fract() == 0.0 && (0.0..limit as f64).contains(&value)).then_some(value as u32)
        })
        .with_context(|| {
            format!(
                "accessors[{}] has an index out of range (the limit is {limit}) or is damaged",
                accessor.index()
            )
        })
    }
}
