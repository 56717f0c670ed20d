"""Turns the results file of scripts/compare-peers into tables and a chart."""
