//! `task-loops/store`.

use std::cell::RefCell;

use loop_request::{Arguments, Caller, ReadRequest, RecordRequest, StoreRequest, store_of};
use loop_store::Store;
use slab::Slab;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::Refusal;

thread_local! {
    /// The wrapper decides how long each one stays.
    static STORES: RefCell<Slab<Store>> = const { RefCell::new(Slab::new()) };
}

/// Reads the bytes of a store file, and gives the store's slot.
#[wasm_bindgen]
pub fn parse(bytes: Vec<u8>) -> Result<usize, Refusal> {
    Ok(keep(Store::from_bytes(bytes)?))
}

/// Makes a store of the records in the arguments, and gives its slot.
#[wasm_bindgen(js_name = ofRecords)]
pub fn of_records(arguments: &[u8]) -> Result<usize, Refusal> {
    Ok(keep(store_of(&Arguments::parse(str::from_utf8(arguments).unwrap_or_default())?)?))
}

/// Refuses a caller or a vault that cannot be read. With `seed`, it seeds a vault that has no loops,
/// and says whether it did.
#[wasm_bindgen(js_name = openVault)]
pub fn open_vault(slot: usize, arguments: &str, seed: bool) -> Result<bool, Refusal> {
    let caller = Caller::read(&Arguments::parse(arguments)?)?;
    let open = if seed { Caller::view_or_seed } else { Caller::view };
    Ok(STORES.with_borrow(|stores| open(&caller, &stores[slot]))?.seeded().is_some())
}

/// Drops the store in a slot.
#[wasm_bindgen(js_name = releaseStore)]
pub fn release(slot: usize) {
    STORES.with_borrow_mut(|stores| stores.try_remove(slot));
}

/// The store as a file.
#[wasm_bindgen]
pub fn bytes(slot: usize) -> Result<Vec<u8>, Refusal> {
    Ok(STORES.with_borrow(|stores| stores[slot].to_bytes())?)
}

/// Answers a [`ReadRequest`] with a JSON pair: the envelope, and what a list left out or null.
#[wasm_bindgen]
pub fn read(slot: usize, operation: &str, arguments: &str) -> Result<String, Refusal> {
    let arguments = Arguments::parse(arguments)?;
    let (request, caller) = (ReadRequest::read(operation, &arguments)?, Caller::read(&arguments)?);
    let view = STORES.with_borrow(|stores| caller.view(&stores[slot]))?;
    let (envelope, left_out) = request.answer(&view)?;
    Ok(format!("[{envelope},{}]", serde_json::json!(left_out)))
}

/// Answers a [`StoreRequest`].
#[wasm_bindgen(js_name = askStore)]
pub fn ask(slot: usize, operation: &str, arguments: &str) -> Result<String, Refusal> {
    let arguments = Arguments::parse(arguments)?;
    let (request, caller) = (StoreRequest::read(operation, &arguments)?, Caller::read(&arguments)?);
    Ok(STORES.with_borrow(|stores| request.answer(&stores[slot], &caller))?)
}

/// Answers a [`RecordRequest`].
#[wasm_bindgen(js_name = askRecord)]
pub fn ask_record(operation: &str, arguments: &str) -> Result<String, Refusal> {
    Ok(RecordRequest::read(operation, &Arguments::parse(arguments)?)?.answer()?)
}

fn keep(store: Store) -> usize {
    STORES.with_borrow_mut(|stores| stores.insert(store))
}
