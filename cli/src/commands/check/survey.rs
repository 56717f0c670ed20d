//! Finds the devices to check. Even listing them can crash a driver, so workers do it.

use std::time::Duration;

use wavelane_conformance::{LOAD_TEST, Options};

use super::process::{Launcher, Loss};
use super::worker::{Listed, Reply, Request};
use crate::failure::{Failure, Outcome};
use crate::output;

#[derive(Default)]
pub struct Survey {
    pub devices: Vec<Listed>,
    /// The backends whose drivers crashed or hung.
    pub problems: Vec<String>,
}

/// The devices that `selectors` match, or with none, every device.
pub fn survey(
    launcher: &Launcher,
    selectors: &[&str],
    options: &Options,
    limit: Duration,
) -> Outcome<Survey> {
    let (subjects, request): (_, fn(String, Options) -> Request) = match selectors {
        [] => (&["hip", "opencl", "cpu"][..], Request::Survey),
        named => (named, Request::Find),
    };
    let ask = |subject: &&str| launcher.start()?.ask(&request((*subject).into(), options.clone()), limit);
    let mut survey = Survey::default();
    for (subject, reply) in subjects.iter().zip(super::threads::side_by_side(subjects, ask)) {
        match reply {
            Ok(Reply::Listed { devices, notices }) => {
                notices.iter().for_each(|notice| output::notice(notice));
                for found in devices {
                    if survey.devices.iter().all(|known| known.device.id != found.device.id) {
                        survey.devices.push(found);
                    }
                }
            }
            Ok(Reply::Refused { message, by_device: false }) => return Err(Failure::input(message)),
            Ok(Reply::Refused { message, .. }) => return Err(Failure::device(message)),
            Ok(_) => unreachable!("a listing is answered with a list or a refusal"),
            Err(Loss::Crashed(how) | Loss::Hung(how)) => {
                survey.problems.push(format!("listing the devices of {subject} failed: {how}"))
            }
            Err(Loss::Interrupted) => return Err(Failure::interrupted("interrupted before any test ran")),
        }
    }
    Ok(survey)
}

impl Survey {
    /// Refuses a run in which a named device, or every device, would have nothing to do.
    /// Other devices with nothing to do are passed over.
    pub fn keep_busy_devices(&mut self, named: bool, filter: &str) -> Outcome {
        // A duration adds the load test whatever the filter, so it counts only if it is asked for.
        let wants_load = wanted_terms(filter).any(|term| LOAD_TEST.contains(term));
        let is_idle = |listed: &Listed| listed.tests.iter().all(|test| test.name == LOAD_TEST && !wants_load);
        if !named && !self.devices.iter().all(is_idle) {
            self.devices.retain(|listed| !is_idle(listed));
        }
        if let Some(idle) = self.devices.iter().find(|listed| is_idle(listed)) {
            let id = &idle.device.id;
            return Err(Failure::input(format!("no test on {id} matches the filter at this level and size")));
        }
        // A term that matches nothing is likely a slip, even beside others that do.
        let tests = || self.devices.iter().flat_map(|listed| &listed.tests);
        match wanted_terms(filter).find(|term| tests().all(|test| !test.name.contains(term))) {
            Some(term) if self.problems.is_empty() => {
                Err(Failure::input(format!("no test in this run matches {term:?}")))
            }
            _ => Ok(()),
        }
    }

    /// Leaves each device the one test of a replay, and passes over those that it is not for.
    pub fn narrow_to(&mut self, test: &str, named: bool) -> Outcome {
        self.devices.iter_mut().for_each(|listed| listed.tests.retain(|planned| planned.name == test));
        if !named && self.devices.iter().any(|listed| !listed.tests.is_empty()) {
            self.devices.retain(|listed| !listed.tests.is_empty());
        }
        let idle = self.devices.iter().find(|listed| listed.tests.is_empty());
        idle.map_or(Ok(()), |idle| {
            Err(Failure::input(format!("{test} is not a test that {} can take", idle.device.id)))
        })
    }
}

fn wanted_terms(filter: &str) -> impl Iterator<Item = &str> {
    filter.split(',').map(str::trim).filter(|term| !term.is_empty() && !term.starts_with('!'))
}
