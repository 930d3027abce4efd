"""The events of a trace, one JSON object a line. Columns, objects and tables share one series of numbers."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, JsonValue, TypeAdapter

MOST_ROWS = 200_000

Name = Annotated[str, Field(max_length=500)]
Numbered = tuple[Name, int]


class Placed(BaseModel):
    file: Name
    cell: Annotated[int, Field(ge=0, le=10**6)] | None
    line: Annotated[int, Field(ge=0, le=10**8)]


class Start(BaseModel):
    event: Literal["start"]
    format: Literal[1]


class Ini(BaseModel):
    """A table comes into being. A source table has `kinds`, and its columns are new."""

    event: Literal["ini"]
    table: int
    columns: Annotated[list[Numbered], Field(max_length=20_000)]
    kinds: list[Name] | None = None
    file: str | None = None
    made_up: bool = False


class Get(BaseModel):
    event: Literal["get"]
    name: Name
    column: int
    object: int


class Set(Placed):
    """An object is stored as a new version of a column."""

    event: Literal["set"]
    name: Name
    table: int
    object: int
    column: int
    # The selections of rows that the table has been through.
    filters: list[int] = []
    # The version that this one completes, and the one from which it differs only in its gaps.
    amends: int | None = None
    fills: int | None = None


class Check(BaseModel):
    """Saved values for replay: those of the nodes that went in, and those that came out."""

    given: list[tuple[int, int]]
    result: int
    filters: list[int] = []


class Call(BaseModel):
    """Input columns and objects under their parameters' names, and output columns and objects."""

    event: Literal["call"]
    function: Name
    ics: list[Numbered] = []
    ios: list[Numbered] = []
    constants: list[tuple[Name, JsonValue]] = []
    ocs: list[Numbered] = []
    oos: list[int] = []
    checks: Annotated[list[Check], Field(max_length=4)] = []
    # The probe could not follow this call; `function` is the cause.
    unknown: bool = False


class Values(BaseModel):
    event: Literal["values"]
    number: int
    kind: Literal["number", "flag", "text", "date", "words", "other"]
    scalar: bool = False
    # Base64 of little-endian doubles; dates are microseconds. `coarse` if they were held in fewer bits.
    numbers: Annotated[str, Field(max_length=11 * MOST_ROWS)] = ""
    coarse: bool = False
    texts: Annotated[list[str | list[str] | None], Field(max_length=MOST_ROWS)] = []


class Write(BaseModel):
    """A table is saved to a file, which another program may read."""

    event: Literal["write"]
    file: str
    columns: list[Numbered]
    # Columns with higher numbers came later.
    after: int


class Parts(BaseModel):
    """Two selections took different rows of one table. They are `joined` if those were stacked again."""

    event: Literal["parts"]
    filters: tuple[int, int]
    joined: bool


class Failure(Placed):
    """A statement of the program failed, or (a fault) the probe did while following one."""

    event: Literal["failure", "fault"]
    error: Annotated[str, Field(max_length=5000)]


class End(BaseModel):
    event: Literal["end"]


Event = Start | Ini | Get | Set | Call | Values | Write | Parts | Failure | End
PARSER: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])
