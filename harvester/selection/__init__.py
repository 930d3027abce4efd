"""Chooses the features that help a kind of model to predict a target, and none if none does."""

from harvester.selection.choosing import MODELS, Offer, choose
from harvester.selection.target import Target, target_of

__all__ = ["MODELS", "Offer", "Target", "choose", "target_of"]
