//! Who asks a store, and about which vault.

use loop_schema::{Result, Scope};
use loop_store::{Scopes, Store, View};

use crate::Arguments;
use crate::arguments::bad;
use crate::values::deserialized;

/// The vault that a request is about, and the scopes that its sender sees.
#[derive(Debug, Clone)]
pub struct Caller {
    pub(crate) vault_id: String,
    pub(crate) scopes: Scopes,
}

deserialized!(Scope);

impl Caller {
    /// Reads `vault_id`, and `visible_scopes` or `role`. With neither, the caller sees `personal`.
    ///
    /// # Errors
    /// `BAD_REQUEST`, with the name of the argument at fault.
    pub fn read(arguments: &Arguments<'_>) -> Result<Self> {
        let listed: Option<Vec<Scope>> = arguments.get("visible_scopes")?;
        let scopes = match (listed, arguments.get::<Option<String>>("role")?) {
            (Some(_), Some(_)) => {
                return Err(bad("role", "give a role or a list of scopes, and not both"));
            }
            (Some(listed), None) => Scopes::from_iter(listed),
            (None, Some(role)) => Scopes::of_role(&role),
            (None, None) => Scopes::default(),
        };
        Ok(Self { vault_id: arguments.get("vault_id")?, scopes })
    }

    /// What this caller sees of a store. It never seeds.
    ///
    /// # Errors
    /// The errors of [`Store::view`].
    pub fn view(&self, store: &Store) -> Result<View> {
        store.view(&self.vault_id, self.scopes)
    }

    /// Like [`view`](Self::view), but a vault with no loops first gets the starter set.
    ///
    /// # Errors
    /// The errors of [`Store::view_or_seed`].
    pub fn view_or_seed(&self, store: &Store) -> Result<View> {
        store.view_or_seed(&self.vault_id, self.scopes)
    }
}
