//! Allocation, transfers and copies.

use std::cell::LazyCell;

use wavelane_benches::uniform;

use crate::suite::Suite;

pub fn run(suite: &mut Suite<'_>) {
    let (engine, len) = (suite.engine, suite.len);
    let (values, bytes) = (LazyCell::new(|| uniform::<f32>(len)), len * size_of::<f32>());
    let (filled, empty) = (|| engine.upload(&values), || engine.zeros::<f32>(len));
    let arrived = |buffer: &_| Ok(engine.download::<f32>(buffer)? == *values);

    let bench = suite.bench::<f32, _>("memory/zeros", || Ok(())).moving(bytes).on_host_clock();
    bench.run(|()| empty(), |(), buffer| Ok(engine.download(&buffer)? == vec![0.0; len]));

    let bench = suite.bench::<f32, _>("memory/upload", || Ok(())).moving(bytes).on_host_clock();
    bench.run(|()| filled(), |(), buffer| arrived(&buffer));

    let bench = suite.bench::<f32, _>("memory/download", || Ok(filled()?)).moving(bytes).on_host_clock();
    bench.run(|buffer| engine.download(buffer), |_, found| Ok(found == *values));

    let bench = suite.bench::<f32, _>("memory/write", || Ok(empty()?)).moving(bytes).on_host_clock();
    bench.run(|buffer| engine.write(&values, buffer), |buffer, ()| arrived(buffer));

    let bench = suite.bench::<f32, _>("memory/read", || Ok((filled()?, vec![0.0; len])));
    (bench.moving(bytes).on_host_clock())
        .run(|(buffer, host)| engine.read::<f32>(buffer, host), |(_, host), ()| Ok(*host == *values));

    let bench = suite.bench::<f32, _>("memory/copy", || Ok((filled()?, empty()?))).moving(2 * bytes);
    bench.run(|(from, to)| engine.copy(from, to), |(_, to), ()| arrived(to));

    // A transfer owns its host buffer until it has been waited for.
    const RETURNED: &str = "the last transfer gave its buffer back";
    let bench = suite.bench::<f32, _>("memory/write_async", || {
        let mut host = engine.host_buffer::<f32>(len)?;
        host.copy_from_slice(&values);
        Ok((Some(host), empty()?))
    });
    bench.moving(bytes).on_host_clock().run(
        |(host, buffer)| {
            *host = Some(engine.write_async(host.take().expect(RETURNED), buffer)?.wait()?);
            Ok(())
        },
        |(_, buffer), ()| arrived(buffer),
    );

    let bench =
        suite.bench::<f32, _>("memory/read_async", || Ok((Some(engine.host_buffer::<f32>(len)?), filled()?)));
    bench.moving(bytes).on_host_clock().run(
        |(host, buffer)| {
            *host = Some(engine.read_async(buffer, host.take().expect(RETURNED))?.wait()?);
            Ok(())
        },
        |(host, _), ()| Ok(host.as_deref() == Some(&values[..])),
    );
}
