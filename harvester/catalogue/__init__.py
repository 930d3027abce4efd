"""The formula database: sightings as they were harvested, and formulas over concepts derived from them."""

from harvester.catalogue.catalogue import BUNDLED, Catalogue
from harvester.catalogue.records import Family, Formula, Reading, Revision, Sighting

__all__ = ["BUNDLED", "Catalogue", "Family", "Formula", "Reading", "Revision", "Sighting"]
