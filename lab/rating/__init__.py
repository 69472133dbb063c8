"""Blind rating: people check the automatic scores without knowing which condition they are reading."""
