//! The meadow's probes, kept up with the sky on a fixed step.

use super::{Land, Setup, Weather, planting};
use crate::backend::{Backend, Host, Probes, Rays};
use anyhow::Result;
use ghostlight_core::mesh::Instance;
use ghostlight_core::probes::{Packed36, STEP_SECONDS, Schedule, Updates};
use glam::Vec3;

/// After a longer gap, one full update is cheaper than catching up.
const MOST_STEPS: i64 = 64;

/// Probes among the occluders that they need.
pub struct Daylight<B: Backend> {
    /// Where the probes are.
    pub positions: Vec<Vec3>,
    pub(super) occluders: B::Bvh,
    pub(super) field: B::Field,
    /// A second device that does the updates.
    helper: Option<(Host, <Host as Rays>::Bvh, <Host as Probes>::Field)>,
    updates: Updates,
    schedule: Schedule,
    reached: Option<(i64, Weather)>,
}

impl<B: Backend> Daylight<B> {
    /// Only the probes of a meadow.
    pub fn alone(backend: &B, setup: &Setup) -> Result<Self> {
        Self::new(backend, setup, &Land::generate(), &planting::plants(setup.plants))
    }

    pub(super) fn new(
        backend: &B,
        setup: &Setup,
        land: &Land,
        plants: &[Instance],
    ) -> Result<Self> {
        let positions = planting::probes(land, plants, setup.probes)?;
        let helper =
            |cpu: Host| anyhow::Ok((cpu, cpu.build_bvh(land.geometry())?, cpu.field(&positions)?));
        Ok(Self {
            occluders: backend.build_bvh(land.geometry())?,
            field: backend.field(&positions)?,
            helper: setup.probe_device.map(helper).transpose()?,
            positions,
            updates: setup.updates,
            schedule: Schedule::new(setup.updates),
            reached: None,
        })
    }

    /// Runs the steps up to a time, so that the frame rate has no bearing on the result.
    pub fn advance(&mut self, backend: &B, weather: Weather, seconds: f64) -> Result<()> {
        let now = (seconds / STEP_SECONDS + 1e-6).floor() as i64;
        let first = match self.reached.replace((now, weather)) {
            Some(reached) if reached == (now, weather) => return Ok(()),
            Some((last, _)) if (0..=MOST_STEPS).contains(&(now - last)) => now.min(last + 1),
            _ => {
                self.schedule = Schedule::new(self.updates);
                now
            }
        };
        for index in first..=now {
            let step = self.schedule.step(&weather.sky(index as f64 * STEP_SECONDS)?);
            match &mut self.helper {
                Some((cpu, occluders, field)) => cpu.update_probes(field, occluders, &step)?,
                None => backend.update_probes(&mut self.field, &self.occluders, &step)?,
            }
        }
        self.helper
            .as_ref()
            .map_or(Ok(()), |(.., field)| B::set_packed(&mut self.field, field.packed()))
    }

    /// Makes the next step a full update.
    pub fn restart(&mut self) {
        self.reached = None;
    }

    /// The probes' light.
    pub fn packed(&self) -> Result<Vec<Packed36>> {
        B::packed(&self.field)
    }

    /// A bit for each probe that the last step updated.
    pub fn updated(&self) -> Result<Vec<u32>> {
        self.helper
            .as_ref()
            .map_or_else(|| B::updated(&self.field), |(.., field)| Host::updated(field))
    }
}
