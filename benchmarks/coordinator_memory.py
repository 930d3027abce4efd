"""Peak memory of the process that coordinates a harvest. Its workers are processes of their own."""

import resource
import tempfile
import time
from pathlib import Path

from measuring import list_parser

from harvester.harvest.coordinator import harvest
from harvester.harvest.reports import Settings
from harvester.sources.listing import resolve


def main() -> None:
    options = list_parser(__doc__).parse_args()
    repositories, started = resolve([options.listing]), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        reports = harvest(repositories, Path(folder, "db.ttl"), Settings(options.mirror), jobs=2)
    sightings, peak = sum(len(each.sightings) for each in reports), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"{len(reports)} repositories, {sightings} sightings, {time.monotonic() - started:.0f} s, {peak >> 10} MB")


if __name__ == "__main__":
    main()
