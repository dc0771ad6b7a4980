//! Picture files, through the `image` crate.

use super::{jpeg, read, write_whole};
use anyhow::{Context, Result, bail, ensure};
use ghostlight_core::frame::Size;
use ghostlight_core::image::{Channels, Depth, Layout};
use image::codecs::{png, tiff::TiffEncoder, webp::WebPEncoder};
use image::metadata::Orientation;
use image::{
    ColorType, DynamicImage, ImageBuffer, ImageDecoder, ImageEncoder, ImageFormat, ImageReader,
};
use std::io::Cursor;
use std::path::Path;

/// A picture in memory, upright. Floats are linear light, and integers are taken to be sRGB.
#[derive(Clone)]
pub struct Picture {
    /// What `bytes` holds.
    pub layout: Layout,
    /// The samples, without gaps.
    pub bytes: Vec<u8>,
    /// The file's colour profile.
    pub icc_profile: Option<Vec<u8>>,
}

const COLOR_TYPES: [(ColorType, Channels, Depth); 10] = [
    (ColorType::L8, Channels::One, Depth::U8),
    (ColorType::La8, Channels::GreyAlpha, Depth::U8),
    (ColorType::Rgb8, Channels::Three, Depth::U8),
    (ColorType::Rgba8, Channels::Rgba, Depth::U8),
    (ColorType::L16, Channels::One, Depth::U16),
    (ColorType::La16, Channels::GreyAlpha, Depth::U16),
    (ColorType::Rgb16, Channels::Three, Depth::U16),
    (ColorType::Rgba16, Channels::Rgba, Depth::U16),
    (ColorType::Rgb32F, Channels::Three, Depth::F32),
    (ColorType::Rgba32F, Channels::Rgba, Depth::F32),
];

/// A picture file's bytes, not yet decoded.
pub struct PictureFile<'a> {
    path: &'a Path,
    pub(super) bytes: Vec<u8>,
}

impl<'a> PictureFile<'a> {
    /// Reads the file.
    pub fn read(path: &'a Path) -> Result<Self> {
        Ok(Self { path, bytes: read(path, 8192)? })
    }

    /// Decodes any format that the content shows, and applies its EXIF orientation.
    pub fn decode(self) -> Result<Picture> {
        Picture::decode(&self.bytes, ImageFormat::from_path(self.path).ok())
            .with_context(|| format!("cannot read {}", self.path.display()))
    }
}

/// A CMYK file arrives as RGB, which its profile no longer describes.
pub(super) fn is_kept(profile: &[u8]) -> bool {
    profile.get(16..20) != Some(b"CMYK")
}

impl Picture {
    /// Reads and [decodes](PictureFile::decode) a file.
    pub fn open(path: &Path) -> Result<Self> {
        PictureFile::read(path)?.decode()
    }

    pub(super) fn decode(file: &[u8], named: Option<ImageFormat>) -> Result<Self> {
        let format = image::guess_format(file)
            .ok()
            .or(named)
            .context("it is not a picture of a known format")?;
        ensure!(format != ImageFormat::Jpeg || jpeg::is_whole(file), "the JPEG is truncated");
        let mut reader = ImageReader::with_format(Cursor::new(file), format);
        let mut limits = image::Limits::no_limits();
        limits.max_alloc = Some(Size::MAX_PIXELS * 17);
        reader.limits(limits);
        let flatten = |error: image::ImageError| {
            anyhow::anyhow!("it is damaged, truncated or unsupported: {error}")
        };
        let mut decoder = reader.into_decoder().map_err(flatten)?;
        let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
        let size = Size::new(width, height).with_context(|| format!("it is {width}x{height}"))?;
        let &(_, channels, depth) = COLOR_TYPES
            .iter()
            .find(|known| known.0 == color)
            .context("its colour type is not supported")?;
        let (icc_profile, orientation) =
            (decoder.icc_profile().map_err(flatten)?, decoder.orientation().map_err(flatten)?);
        let icc_profile = icc_profile.filter(|profile| is_kept(profile));

        let layout = Layout { size, channels, depth };
        let mut bytes = bytemuck::allocation::try_zeroed_vec(layout.bytes())
            .ok()
            .with_context(|| format!("there is not enough memory for {size}"))?;
        decoder.read_image(&mut bytes).map_err(flatten)?;
        let mut picture = Self { layout, bytes, icc_profile };
        if orientation != Orientation::NoTransforms {
            let mut turned = picture.take_image()?;
            turned.apply_orientation(orientation);
            picture.layout.size = Size::new(turned.width(), turned.height())?;
            picture.bytes = turned.into_bytes();
        }
        if format == ImageFormat::OpenExr && channels.has_alpha() {
            let straight = |color, alpha| if alpha == 0.0 { color } else { color / alpha };
            picture.bytes =
                DynamicImage::from(scale_by_alpha(picture.take_image()?.into_rgba32f(), straight))
                    .into_bytes();
        }
        Ok(picture)
    }

    /// Whether no pixel is transparent at all.
    pub fn is_opaque(&self) -> bool {
        let Layout { channels, depth, .. } = self.layout;
        let opaque =
            &if depth == Depth::F32 { 1f32.to_ne_bytes() } else { [255; 4] }[..depth.bytes()];
        !channels.has_alpha()
            || self
                .bytes
                .chunks_exact(channels.count() * depth.bytes())
                .all(|pixel| pixel.iter().rev().zip(opaque.iter().rev()).all(|(a, b)| a == b))
    }

    /// The picture as 8-bit RGBA.
    pub(super) fn into_rgba8(mut self) -> Result<image::RgbaImage> {
        Ok(self.take_image()?.into_rgba8())
    }

    /// The picture as RGB floats, without decoding.
    pub(super) fn into_rgb32f(mut self) -> Result<image::Rgb32FImage> {
        Ok(self.take_image()?.into_rgb32f())
    }

    /// Moves the samples into the `image` crate's type. Grey floats become colour, as it needs.
    fn take_image(&mut self) -> Result<DynamicImage> {
        fn buffer<P: image::Pixel<Subpixel: bytemuck::Pod>>(
            size: Size,
            bytes: Vec<u8>,
        ) -> Option<ImageBuffer<P, Vec<P::Subpixel>>> {
            let samples = bytemuck::allocation::try_cast_vec(bytes)
                .unwrap_or_else(|(_, bytes)| bytemuck::pod_collect_to_vec(&bytes));
            ImageBuffer::from_raw(size.width(), size.height(), samples)
        }
        let (Layout { size, channels, depth }, bytes) =
            (self.layout, std::mem::take(&mut self.bytes));
        let spread = |pixel: &[u8]| [&pixel[..4], &pixel[..4], pixel].concat();
        let bytes = if depth == Depth::F32 && channels.count() < 3 {
            bytes.chunks(4 * channels.count()).flat_map(spread).collect()
        } else {
            bytes
        };
        let image = match (depth, channels.count()) {
            (Depth::U8, 1) => buffer(size, bytes).map(DynamicImage::ImageLuma8),
            (Depth::U8, 2) => buffer(size, bytes).map(DynamicImage::ImageLumaA8),
            (Depth::U8, 3) => buffer(size, bytes).map(DynamicImage::ImageRgb8),
            (Depth::U8, _) => buffer(size, bytes).map(DynamicImage::ImageRgba8),
            (Depth::U16, 1) => buffer(size, bytes).map(DynamicImage::ImageLuma16),
            (Depth::U16, 2) => buffer(size, bytes).map(DynamicImage::ImageLumaA16),
            (Depth::U16, 3) => buffer(size, bytes).map(DynamicImage::ImageRgb16),
            (Depth::U16, _) => buffer(size, bytes).map(DynamicImage::ImageRgba16),
            (Depth::F32, 1 | 3) => buffer(size, bytes).map(DynamicImage::ImageRgb32F),
            (Depth::F32, _) => buffer(size, bytes).map(DynamicImage::ImageRgba32F),
        };
        image.context("the picture's samples do not match its layout")
    }

    /// Writes the picture, whose depth must be the one that [`PictureFormat::depth_for`] gives.
    pub fn save(mut self, path: &Path) -> Result<()> {
        let format = PictureFormat::of(path)?;
        format.check_alpha(&self)?;
        let has_alpha = self.layout.channels.has_alpha();
        let mut image = self.take_image()?;
        let grey = !image.color().has_color();
        image = match format.0 {
            ImageFormat::OpenExr if has_alpha => {
                DynamicImage::ImageRgba32F(scale_by_alpha(image.into_rgba32f(), |color, alpha| {
                    color * alpha
                }))
            }
            ImageFormat::Hdr => image.into_rgb32f().into(),
            ImageFormat::Jpeg if grey => image.into_luma8().into(),
            ImageFormat::Jpeg => image.into_rgb8().into(),
            ImageFormat::Tiff if grey && has_alpha && self.layout.depth == Depth::U16 => {
                image.into_rgba16().into()
            }
            ImageFormat::Tiff | ImageFormat::Qoi if grey && has_alpha => image.into_rgba8().into(),
            ImageFormat::Qoi if grey => image.into_rgb8().into(),
            _ => image,
        };
        let profile = self.icc_profile.filter(|_| grey != image.color().has_color());
        write_whole(path, |writer| {
            fn encode(
                mut encoder: impl ImageEncoder,
                image: &DynamicImage,
                profile: Option<Vec<u8>>,
            ) -> Result<()> {
                profile.map(|profile| encoder.set_icc_profile(profile)).transpose()?;
                Ok(image.write_with_encoder(encoder)?)
            }
            match format.0 {
                ImageFormat::Png => encode(
                    png::PngEncoder::new_with_quality(
                        writer,
                        png::CompressionType::Fast,
                        png::FilterType::Adaptive,
                    ),
                    &image,
                    profile,
                ),
                ImageFormat::Jpeg => {
                    let (size, profile) = (self.layout.size, profile.as_deref());
                    let jpeg = jpeg::Writer { size, is_grey: grey, profile };
                    jpeg.join(writer, jpeg.encode(0, image.as_bytes())?)
                }
                ImageFormat::Tiff => encode(TiffEncoder::new(writer), &image, profile),
                ImageFormat::WebP => encode(WebPEncoder::new_lossless(writer), &image, profile),
                other => Ok(image.write_to(writer, other)?),
            }
        })
    }
}

/// EXR stores colour times alpha, while every other format and the filters keep them apart.
fn scale_by_alpha(
    mut image: image::Rgba32FImage,
    scale: impl Fn(f32, f32) -> f32,
) -> image::Rgba32FImage {
    for image::Rgba([red, green, blue, alpha]) in image.pixels_mut() {
        [red, green, blue].into_iter().for_each(|color| *color = scale(*color, *alpha));
    }
    image
}

/// A format that pictures can be written in.
#[derive(Clone, Copy, Debug)]
pub struct PictureFormat(ImageFormat);

impl PictureFormat {
    /// The format that a file's name asks for.
    pub fn of(path: &Path) -> Result<Self> {
        match ImageFormat::from_path(path) {
            Ok(format) if format.writing_enabled() && format != ImageFormat::Pnm => {
                Ok(Self(format))
            }
            _ => bail!(
                "cannot write {}: its name must end in .png, .jpg, .exr, .hdr, .tif, .webp, .bmp, .tga or .qoi",
                path.display()
            ),
        }
    }

    /// The nearest depth that the format can hold.
    pub fn depth_for(self, depth: Depth) -> Depth {
        match (self.0, depth) {
            (ImageFormat::OpenExr | ImageFormat::Hdr, _) => Depth::F32,
            (ImageFormat::Png, Depth::F32) => Depth::U16,
            (ImageFormat::Png | ImageFormat::Tiff, _) => depth,
            _ => Depth::U8,
        }
    }

    /// Refuses to drop an alpha channel that hides anything.
    pub fn check_alpha(self, picture: &Picture) -> Result<()> {
        let holds_alpha = !matches!(self.0, ImageFormat::Jpeg | ImageFormat::Hdr);
        ensure!(
            holds_alpha || picture.is_opaque(),
            "the picture has transparent pixels, but {:?} cannot hold alpha; write PNG or EXR",
            self.0
        );
        Ok(())
    }
}
