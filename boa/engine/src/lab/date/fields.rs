//! What has been read of a date string, and the moment that it stands for.

use arrayvec::ArrayVec;

use crate::builtins::date::utils::{make_date, make_day, make_time, time_clip, utc_t};
use crate::context::HostHooks;

#[derive(Default)]
pub(super) struct Fields {
    /// In the order of the text. Which is the year, the month and the day is decided at the end.
    pub(super) date: ArrayVec<i32, 3>,
    pub(super) named_month: Option<i32>,
    /// Hours, minutes, seconds and milliseconds.
    pub(super) time: ArrayVec<i32, 4>,
    /// 0 after AM, and 12 after PM.
    pub(super) first_hour: Option<i32>,
    pub(super) zone: Zone,
    pub(super) is_iso: bool,
}

/// An offset from UTC. Without one, a time is local.
#[derive(Default)]
pub(super) struct Zone {
    sign: i32,
    hours: Option<i32>,
    pub(super) minutes: Option<i32>,
}

impl Zone {
    pub(super) fn set(&mut self, sign: i32, hours: i32, minutes: Option<i32>) {
        *self = Self { sign, hours: Some(hours), minutes };
    }

    pub(super) fn set_hours(&mut self, hours: i32) {
        self.set(hours.signum(), hours.abs(), Some(0));
    }

    pub(super) fn is_utc(&self) -> bool {
        self.hours == Some(0) && self.minutes == Some(0)
    }

    pub(super) fn expects_minutes(&self, number: i32) -> bool {
        self.hours.is_some() && self.minutes.is_none() && number < 60
    }

    fn milliseconds(&self) -> Option<f64> {
        let minutes = f64::from(self.hours?) * 60.0 + f64::from(self.minutes.unwrap_or(0));
        Some(f64::from(self.sign) * minutes * 60_000.0)
    }
}

impl Fields {
    /// Whether a time has begun, and `number` could be its next part.
    pub(super) fn time_expects(&self, number: i32) -> bool {
        match self.time.len() {
            1 | 2 => number < 60,
            3 => number < 1000,
            _ => false,
        }
    }

    /// Adds the last part of the time, if there is a place for it. All smaller parts are 0.
    pub(super) fn end_time(&mut self, number: i32) {
        let free = self.time.remaining_capacity();
        self.time.extend([number, 0, 0, 0].into_iter().take(free));
    }

    pub(super) fn resolve(&self, hooks: &dyn HostHooks) -> Option<i64> {
        let as_written = make_date(self.day()?, self.time_of_day()?);
        let offset = self.zone.milliseconds();
        let time = time_clip(offset.map_or_else(|| utc_t(as_written, hooks), |ms| as_written - ms));
        time.is_finite().then_some(time as i64)
    }

    /// Days since 1970.
    fn day(&self) -> Option<f64> {
        let is_day = |number: i32| (1..=31).contains(&number);
        // A missing part is 1, which is why `March 4` lies in 2001.
        let first = *self.date.first()?;
        let [second, third] = [1, 2].map(|place| self.date.get(place).copied().unwrap_or(1));
        let (year, month, day) = match self.named_month {
            Some(month) if is_day(first) => (second, month, first),
            Some(month) => (first, month, second),
            None if is_day(first) && !self.is_iso => (third, first, second),
            None => (first, second, third),
        };
        let year = match year {
            0..50 if !self.is_iso => year + 2000,
            50..100 if !self.is_iso => year + 1900,
            _ => year,
        };
        let is_valid = (1..=12).contains(&month) && is_day(day);
        is_valid.then(|| make_day(year.into(), (month - 1).into(), day.into()))
    }

    /// Milliseconds since midnight.
    fn time_of_day(&self) -> Option<f64> {
        let [mut hour, minute, second, millisecond] =
            std::array::from_fn(|place| self.time.get(place).copied().unwrap_or(0));
        if let Some(first_hour) = self.first_hour {
            hour = (hour <= 12).then_some(hour % 12 + first_hour)?;
        }
        let is_end_of_day = [hour, minute, second, millisecond] == [24, 0, 0, 0];
        let is_in_day = hour < 24 && minute < 60 && second < 60 && millisecond < 1000;
        let time = make_time(hour.into(), minute.into(), second.into(), millisecond.into());
        (is_in_day || is_end_of_day).then_some(time)
    }
}
