//! Finds the cards of both platforms, once in a process.

use std::sync::OnceLock;

use wavelane_core::{Error, Result};

use crate::card::Card;
use crate::{amd, nvidia};

/// One card or more, in the order of their ids.
pub(crate) fn cards() -> Result<&'static [Card]> {
    static CARDS: OnceLock<Result<Vec<Card>, String>> = OnceLock::new();
    let cards = CARDS.get_or_init(|| {
        let mut cards: Vec<Card> = match [amd::cards(), nvidia::cards()] {
            [Err(amd), Err(nvidia)] => return Err(format!("on AMD, {amd}. On NVIDIA, {nvidia}")),
            platforms => platforms.into_iter().flatten().flatten().collect(),
        };
        for (index, card) in cards.iter_mut().enumerate() {
            card.info.id = format!("hip:{index}");
        }
        Ok(cards)
    });
    cards.as_deref().map_err(|reason| Error::Unavailable { backend: "hip".into(), reason: reason.clone() })
}
