//! Each operation is a `tracing` span.

use std::sync::{Arc, Mutex};

use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};
use wavelane::Result;

/// Keeps the name and the fields of each span.
struct Recorder(Arc<Mutex<Vec<String>>>);

impl Subscriber for Recorder {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "wavelane"
    }

    fn new_span(&self, span: &Attributes<'_>) -> Id {
        self.0.lock().unwrap().push(format!("{} {}", span.metadata().name(), span.values()));
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn event(&self, _: &Event<'_>) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn an_operation_names_its_device_type_and_length() -> Result<()> {
    let spans = Arc::default();
    // A thread's own subscriber could miss a span that another test's thread meets first.
    tracing::subscriber::set_global_default(Recorder(Arc::clone(&spans))).unwrap();
    let engine = crate::open();
    engine.min_max(&engine.zeros::<i16>(77)?)?;
    let spans = spans.lock().unwrap().clone();
    let words = ["min_max ", &engine.info().id, "i16", "77"];
    assert!(spans.iter().any(|span| words.iter().all(|word| span.contains(word))), "{spans:?}");
    Ok(())
}
