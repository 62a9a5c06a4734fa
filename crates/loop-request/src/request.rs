//! A request of any area.

use loop_schema::Result;
use loop_store::Store;

use crate::arguments::unknown_operation;
use crate::{
    Arguments, CalendarRequest, Caller, ReadRequest, RecordRequest, ScheduleRequest, StateRequest,
    StoreRequest,
};

/// Any operation, with its arguments. An operation on a store takes the store's directory in
/// `data_dir`.
///
/// ```
/// # use loop_request::Request;
/// let request = Request::read("match_id", r#"{"kind": "loop", "text": "loop_rent"}"#)?;
/// assert_eq!(request.answer()?, "true");
/// assert!(Request::operations().any(|name| name == "due"));
/// # Ok::<(), loop_request::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Request(Area);

#[derive(Debug, Clone)]
enum Area {
    Record(RecordRequest),
    Schedule(ScheduleRequest),
    State(StateRequest),
    Calendar(CalendarRequest),
    Read(ReadRequest, String, Caller),
    Store(StoreRequest, String, Caller),
}

type Reader = fn(&str, &Arguments<'_>) -> Result<Area>;

const AREAS: [(&[&str], Reader); 6] = [
    (RecordRequest::OPERATIONS, |op, args| RecordRequest::read(op, args).map(Area::Record)),
    (ScheduleRequest::OPERATIONS, |op, args| ScheduleRequest::read(op, args).map(Area::Schedule)),
    (StateRequest::OPERATIONS, |op, args| StateRequest::read(op, args).map(Area::State)),
    (CalendarRequest::OPERATIONS, |op, args| CalendarRequest::read(op, args).map(Area::Calendar)),
    (ReadRequest::OPERATIONS, |op, args| {
        Ok(Area::Read(ReadRequest::read(op, args)?, args.get("data_dir")?, Caller::read(args)?))
    }),
    (StoreRequest::OPERATIONS, |op, args| {
        Ok(Area::Store(StoreRequest::read(op, args)?, args.get("data_dir")?, Caller::read(args)?))
    }),
];

impl Request {
    /// The name of every operation.
    pub fn operations() -> impl Iterator<Item = &'static str> {
        AREAS.into_iter().flat_map(|(names, _)| names).copied()
    }

    /// Reads an operation's arguments from a JSON object.
    ///
    /// # Errors
    /// `BAD_REQUEST`. Its detail is the name of the argument at fault, or `op` if there is no such
    /// operation.
    pub fn read(operation: &str, arguments: &str) -> Result<Self> {
        let area = AREAS.into_iter().find(|(names, _)| names.contains(&operation));
        let (_, read) = area.ok_or_else(unknown_operation)?;
        read(operation, &Arguments::parse(arguments)?).map(Self)
    }

    /// The answer, as JSON.
    ///
    /// # Errors
    /// The errors of the operation.
    pub fn answer(self) -> Result<String> {
        match self.0 {
            Area::Record(request) => request.answer(),
            Area::Schedule(request) => request.answer(),
            Area::State(request) => request.answer(),
            Area::Calendar(request) => request.answer(None),
            Area::Read(request, folder, caller) => request.answer_in(folder.as_ref(), &caller),
            Area::Store(request, folder, caller) => request.answer(&Store::open(folder)?, &caller),
        }
    }
}
