"""Recorded sweeps, the accuracy table and the error plots: `make sweeps` and `make report`."""
