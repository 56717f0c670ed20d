//! The least and the greatest element.

use crate::{
    Array, Arrays, Element, Engine, ExtremaRequest, Extremum, Input, MinMax, RawValue, Result, Search,
};

impl Engine {
    /// The least element; the first, if several tie. `None` if `input` is empty or all NaN.
    ///
    /// Vectors and complex numbers compare by their first component, then by their second.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn min<T: Element>(&self, input: &impl Input<T>) -> Result<Option<Extremum<T>>> {
        self.min_by(input, Search::default())
    }

    /// The greatest element, by the rules of [`min`](Self::min).
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn max<T: Element>(&self, input: &impl Input<T>) -> Result<Option<Extremum<T>>> {
        self.max_by(input, Search::default())
    }

    /// [`min`](Self::min) and [`max`](Self::max) in one pass.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn min_max<T: Element>(&self, input: &impl Input<T>) -> Result<Option<MinMax<T>>> {
        self.min_max_by(input, Search::default())
    }

    /// The least element by a [`Key`](crate::Key), a [`Condition`](crate::Condition) or a whole [`Search`].
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) or [`Error::TooLarge`](crate::Error::TooLarge) for
    /// a key that does not suit the elements or has too many terms, and those of [every operation](Arrays#errors).
    pub fn min_by<T: Element>(
        &self,
        input: &impl Input<T>,
        search: impl Into<Search>,
    ) -> Result<Option<Extremum<T>>> {
        Ok(self.min_max_by(input, search)?.map(|both| both.min))
    }

    /// The greatest element by a [`Key`](crate::Key), a [`Condition`](crate::Condition) or a whole [`Search`].
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) or [`Error::TooLarge`](crate::Error::TooLarge) for
    /// a key that does not suit the elements or has too many terms, and those of [every operation](Arrays#errors).
    pub fn max_by<T: Element>(
        &self,
        input: &impl Input<T>,
        search: impl Into<Search>,
    ) -> Result<Option<Extremum<T>>> {
        Ok(self.min_max_by(input, search)?.map(|both| both.max))
    }

    /// [`min_by`](Self::min_by) and [`max_by`](Self::max_by) in one pass.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidArgument`](crate::Error::InvalidArgument) or [`Error::TooLarge`](crate::Error::TooLarge) for
    /// a key that does not suit the elements or has too many terms, and those of [every operation](Arrays#errors).
    pub fn min_max_by<T: Element>(
        &self,
        input: &impl Input<T>,
        search: impl Into<Search>,
    ) -> Result<Option<MinMax<T>>> {
        let typed = |found: Extremum<RawValue>| Extremum::new(found.index, found.value.get());
        let found = self.arrays().min_max(input.array(), search)?;
        Ok(found.map(|both| MinMax::new(typed(both.min), typed(both.max))))
    }
}

impl Arrays<'_> {
    /// [`Engine::min_max_by`]. The values are of the input's type.
    ///
    /// # Errors
    ///
    /// Those of [every operation](Arrays#errors).
    pub fn min_max(self, input: &Array, search: impl Into<Search>) -> Result<Option<MinMax<RawValue>>> {
        span!("min_max", self.0, input);
        self.call(|call| {
            self.0
                .backend()
                .extrema()
                .min_max(&ExtremaRequest::new(call.input(input)?, search)?.check(self.0.queue())?)
        })
    }
}
