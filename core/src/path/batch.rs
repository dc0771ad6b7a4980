//! Many queries, shared among threads.

use super::{Grid, Query, Route, Rules, Search};
use crate::executor::for_each;
use crate::{Error, Executor};
use glam::UVec2;
use spin::mutex::SpinMutex;

/// Queries on one grid.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    /// The grid.
    pub grid: &'a Grid,
    /// The moves and the method.
    pub rules: Rules,
    /// The queries.
    pub queries: &'a [Query],
}

impl Batch<'_> {
    /// Checks the queries and the lengths of the results. Returns the room for each path.
    pub fn check(&self, routes: usize, cells: usize) -> Result<usize, Error> {
        Error::require_each(self.queries, "query", "start and end on the map", |&query| {
            self.grid.connects(query).is_ok()
        })?;
        Error::require_len("routes", routes, self.queries.len())?;
        Error::require(
            cells.is_multiple_of(routes),
            "the room for cells",
            "the same for each query",
        )?;
        Ok(cells / routes.max(1))
    }

    /// Gives [`Error::Full`] if paths are wanted, and one is longer than the room for each.
    pub fn check_room(routes: &[Route], capacity: usize) -> Result<(), Error> {
        let fit = capacity == 0 || routes.iter().all(|route| route.cells <= capacity as u64);
        if fit {
            Ok(())
        } else {
            Err(Error::Full { name: "the buffer for a path's cells", capacity })
        }
    }

    /// Answers every query, on as many threads as there are `searches`. `cells` is empty, or has
    /// equal room for each path. If a path does not fit, that is an error, but all routes are
    /// written and say how much room is needed.
    pub fn run(
        &self,
        executor: &dyn Executor,
        searches: &mut [Search],
        routes: &mut [Route],
        cells: &mut [UVec2],
    ) -> Result<(), Error> {
        let room = self.check(routes.len(), cells.len())?;
        Error::require(!searches.is_empty(), "the number of searches", "at least 1")?;
        searches.iter().try_for_each(|search| search.check(self.grid))?;
        let rooms = cells.chunks_mut(room.max(1)).chain(core::iter::repeat_with(Default::default));
        let jobs: SpinMutex<_> = SpinMutex::new(self.queries.iter().zip(&mut *routes).zip(rooms));
        let next = || jobs.lock().next();
        for_each(executor, searches.iter_mut().take(self.queries.len()), |search| {
            while let Some(((&query, route), cells)) = next() {
                *route = search.find(self.grid, self.rules, query).unwrap_or(Route::NONE);
                // A path that does not fit is reported below.
                let _ = search.cells(cells);
            }
        });
        Self::check_room(routes, room)
    }
}
