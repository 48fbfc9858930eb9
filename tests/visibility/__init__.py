"""Tests of who can see what."""
