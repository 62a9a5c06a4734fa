//! Checking an open store.

use loop_schema::check::Budget;
use loop_schema::{Finding, Result};

use super::Store;
use crate::check::{Purpose, check_store};

impl Store {
    /// Every problem of the store, in the order of the file. It covers all vaults and scopes, so show
    /// its findings to the store's owner alone. It writes nothing.
    ///
    /// ```
    /// # use loop_store::{Code, Store};
    /// let store = Store::from_bytes(r#"{"vaults": {"default": {"tasks": [7]}}}"#)?;
    /// let findings = store.check()?;
    /// assert_eq!(findings[0].code, Code::InvalidRecord);
    /// assert_eq!(findings[0].path, "/vaults/default/tasks/0");
    /// # Ok::<(), loop_store::Error>(())
    /// ```
    ///
    /// # Errors
    /// The errors of [`Store::view`], if the file cannot be read as a store at all.
    pub fn check(&self) -> Result<Vec<Finding>> {
        self.check_with_states(|_| true)
    }

    /// Like [`check`](Self::check), with a [`MissingState`](crate::Code::MissingState) for each
    /// recurring loop for whose id `has_state` returns false. Only active loops count as recurring.
    /// A `manual` loop counts once it has two instances.
    ///
    /// ```
    /// # use loop_store::{Code, Store};
    /// let findings = Store::starter()?.check_with_states(|id| id != "loop_weekly_checkin")?;
    /// assert_eq!((findings.len(), findings[0].code), (1, Code::MissingState));
    /// # Ok::<(), loop_store::Error>(())
    /// ```
    ///
    /// # Errors
    /// The errors of `check`.
    pub fn check_with_states(&self, has_state: impl Fn(&str) -> bool) -> Result<Vec<Finding>> {
        self.check_within(&mut Budget::default(), has_state)
    }

    #[doc(hidden)]
    pub fn check_within(
        &self,
        budget: &mut Budget,
        has_state: impl Fn(&str) -> bool,
    ) -> Result<Vec<Finding>> {
        let file = self.path().map(|path| path.to_string_lossy());
        let purpose = if self.conventions.sources_wake { Purpose::Folder } else { Purpose::Store };
        Ok(check_store(&*self.document(None)?, purpose, file.as_deref(), &has_state, budget))
    }
}
