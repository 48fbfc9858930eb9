"""Test support: fakes, simulators and helpers that several test packages share."""
