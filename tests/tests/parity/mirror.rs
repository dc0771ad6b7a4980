//! Holds the math headers to the core, through an effect that draws each result's bits.

use ghostlight_core::ray::ghost::Ghost;
use ghostlight_core::{math, sampling};
use ghostlight_gpu::EffectFrame;
use ghostlight_scenes::backend::{AnyBackend, Memory, Rays};
use ghostlight_tests::{opencl_devices, rgb, size};

/// Every other pixel shows the low or the high 16 bits of `EXPRESSION`, for an `x` of any
/// magnitude and a `y` near 1.
const PROBE: &str = "
float3 effect(gl_pixel pixel) {
    uint item = (uint)pixel.position.y, high = (uint)pixel.position.x;
    float x = (gl_random_unit(1, item, 0) - 0.5f) * as_float((107 + item % 34) << 23);
    float y = gl_random_unit(1, item, 1) * 4.0f - 2.0f;
    uint bits = as_uint(EXPRESSION) >> 16 * high;
    return (float3)(gl_srgb_to_linear((bits & 255) / 255.0f), gl_srgb_to_linear((bits >> 8 & 255) / 255.0f), 0.0f);
}";

#[test]
fn elementary_functions_and_random_numbers() {
    type Function = fn(f32, f32) -> f32;
    let functions: [(&str, Function); 4] = [
        ("gl_sin_cos(x).x - gl_sin_cos(x).y", |x, _| math::sin_cos(x).0 - math::sin_cos(x).1),
        ("gl_exp(x) + gl_exp2(x)", |x, _| math::exp(x) + math::exp2(x)),
        ("gl_pow(fabs(x), y) + gl_log2(fabs(x))", |x, y| {
            math::pow(x.abs(), y) + math::log2(x.abs())
        }),
        ("gl_atan2(x, y)", math::atan2),
    ];
    let size = size(2, 8000);
    let frame = EffectFrame {
        rays: Ghost::CAMERA.pixel_rays(size).unwrap(),
        time: 0.0,
        glow: 1.0,
        sliders: Default::default(),
    };
    for device in opencl_devices() {
        let AnyBackend::OpenCl(gpu) = AnyBackend::open(device).unwrap() else { unreachable!() };
        for (expression, function) in functions {
            let mut effect = gpu.effect("probe", &PROBE.replace("EXPRESSION", expression)).unwrap();
            let mut pixels = gpu.buffer(size.pixels()).unwrap();
            gpu.render_effect(&mut effect, &frame, size, 1, &mut pixels).unwrap();
            for (item, pair) in (0..).zip(pixels.to_vec().unwrap().chunks(2)) {
                let x = (sampling::random_unit(1, item, 0) - 0.5)
                    * f32::from_bits((107 + item % 34) << 23);
                let y = sampling::random_unit(1, item, 1) * 4.0 - 2.0;
                let (low, high) = (rgb(pair[0]), rgb(pair[1]));
                assert_eq!(
                    u32::from_le_bytes([low[0], low[1], high[0], high[1]]),
                    function(x, y).to_bits(),
                    "{expression} at {x}, {y}"
                );
            }
        }
    }
}
