//! Allocation, transfers and copies.

use std::cell::RefCell;
use std::ops::DerefMut;
use std::rc::Rc;

use wavelane_core::{Array, Engine, Result};

use crate::benchmark::Benchmark;
use crate::check::same_elements;
use crate::data::{Data, tabulate};
use crate::job::Rig;

const BYTES: usize = size_of::<f32>();
const RETURNED: &str = "the last transfer gave its buffer back";

/// Each way of moving `values`.
pub fn all(values: &Data<f32>) -> Vec<Benchmark> {
    let len = values.count();
    let zeros = move |engine: &Engine, _: &[f32]| {
        engine.zeros::<f32>(len).and_then(|new| engine.synchronize().map(|()| new))
    };
    let upload = |engine: &Engine, values: &[f32]| {
        engine.upload(values).and_then(|new| engine.synchronize().map(|()| new))
    };
    vec![
        Benchmark::from_host("memory/zeros", values, zeros, move |engine, _, new| {
            same_elements(&engine.download(new)?, &vec![0.0; len])
        }),
        allocate_and_free(len),
        Benchmark::from_host("memory/upload", values, upload, |engine, data, new| {
            same_elements(&engine.download(new)?, data.values())
        }),
        Benchmark::reading("memory/download", values, Engine::download, |data, found| {
            same_elements(found, data.values())
        })
        .on_host_clock(),
        write(values, false),
        read(values, false),
        copy(values),
        transpose(values, len.isqrt().max(1)),
        write_async(values),
        read_async(values),
    ]
}

/// The host's time alone: it does not wait for the device to clear the buffer.
pub fn allocate_and_free(len: usize) -> Benchmark {
    let set_up = move |_: &mut Rig| Ok(move |engine: &Engine| engine.zeros::<f32>(len).map(|new| new.len()));
    Benchmark::new::<f32, _, _>("memory/allocate_and_free", len, set_up, move |rig, &found| {
        // A pool hands this memory out next.
        drop(rig.engine.upload(&vec![1f32; len])?);
        same_elements(&rig.engine.download(&rig.engine.zeros::<f32>(found)?)?, &vec![0.0; len])
    })
    .on_host_clock()
}

/// Within the device.
pub fn copy(values: &Data<f32>) -> Benchmark {
    let data = values.clone();
    let set_up = move |rig: &mut Rig| {
        let (from, mut to) = (rig.input(&data)?, rig.output(data.count())?);
        Ok(move |engine: &Engine| engine.copy(&from, &mut to))
    };
    let judge = |rig: &Rig, (): &()| same_elements::<f32>(rig.result(0), rig.given(0));
    Benchmark::new::<f32, _, _>("memory/copy", values.count(), set_up, judge).moving(2 * BYTES)
}

/// A matrix of so many `rows`, into its transpose.
pub fn transpose(values: &Data<f32>, rows: usize) -> Benchmark {
    let (data, columns) = (values.clone(), values.count() / rows);
    let set_up = move |rig: &mut Rig| {
        let from =
            Array::from(rig.input(&data)?).slice(0, ..rows * columns)?.reshape(&[rows, columns])?.transpose();
        let to = rig.output::<f32>(rows * columns)?.shaped([columns, rows])?;
        Ok(move |engine: &Engine| engine.arrays().copy(&from, &to))
    };
    let judge = move |rig: &Rig, (): &()| {
        let given = rig.given::<f32>(0);
        same_elements(rig.result(0), &tabulate(rows * columns, |at| given[at % rows * columns + at / rows]))
    };
    Benchmark::new::<f32, _, _>("memory/transpose", rows * columns, set_up, judge).moving(2 * BYTES)
}

fn on_host(engine: &Engine, len: usize, is_pinned: bool) -> Result<Box<dyn DerefMut<Target = [f32]>>> {
    Ok(if is_pinned { Box::new(engine.host_buffer::<f32>(len)?) } else { Box::new(vec![0.0; len]) })
}

/// From pinned or ordinary memory.
pub fn write(values: &Data<f32>, is_pinned: bool) -> Benchmark {
    sending("write", values, move |rig, values| {
        let (mut host, mut to) = (on_host(&rig.engine, values.len(), is_pinned)?, rig.output(values.len())?);
        host.copy_from_slice(values);
        Ok(move |engine: &Engine| engine.write::<f32>(&host, &mut to))
    })
}

fn write_async(values: &Data<f32>) -> Benchmark {
    sending("write_async", values, |rig, values| {
        let (mut host, mut to) = (rig.engine.host_buffer::<f32>(values.len())?, rig.output(values.len())?);
        host.copy_from_slice(values);
        let mut host = Some(host);
        Ok(move |engine: &Engine| {
            host = Some(engine.write_async(host.take().expect(RETURNED), &mut to)?.wait()?);
            Ok(())
        })
    })
}

fn sending<Call: FnMut(&Engine) -> Result<()> + 'static>(
    name: &str,
    values: &Data<f32>,
    set_up: impl Fn(&mut Rig, &[f32]) -> Result<Call> + 'static,
) -> Benchmark {
    let (sent, judged) = (values.clone(), values.clone());
    let (set_up, name) = (move |rig: &mut Rig| set_up(rig, sent.values()), format!("memory/{name}"));
    Benchmark::new::<f32, _, _>(name, values.count(), set_up, move |rig, ()| {
        same_elements(rig.result(0), judged.values())
    })
    .moving(BYTES)
    .on_host_clock()
}

/// To pinned or ordinary memory.
pub fn read(values: &Data<f32>, is_pinned: bool) -> Benchmark {
    let data = values.clone();
    let set_up = move |rig: &mut Rig| {
        let (from, host) =
            (rig.input(&data)?, Rc::new(RefCell::new(on_host(&rig.engine, data.count(), is_pinned)?)));
        Ok(move |engine: &Engine| engine.read::<f32>(&from, &mut host.borrow_mut()).map(|()| host.clone()))
    };
    Benchmark::new::<f32, _, _>("memory/read", values.count(), set_up, |rig, host| {
        same_elements::<f32>(&host.borrow(), rig.given(0))
    })
    .moving(BYTES)
    .on_host_clock()
}

fn read_async(values: &Data<f32>) -> Benchmark {
    let data = values.clone();
    let set_up = move |rig: &mut Rig| {
        let (from, host) =
            (rig.input(&data)?, Rc::new(RefCell::new(Some(rig.engine.host_buffer::<f32>(data.count())?))));
        Ok(move |engine: &Engine| {
            host.replace(Some(engine.read_async(&from, host.take().expect(RETURNED))?.wait()?));
            Ok(host.clone())
        })
    };
    Benchmark::new::<f32, _, _>("memory/read_async", values.count(), set_up, |rig, host| {
        same_elements::<f32>(host.borrow().as_deref().unwrap_or_default(), rig.given(0))
    })
    .moving(BYTES)
    .on_host_clock()
}
