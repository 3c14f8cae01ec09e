"""Settings, work and model directories, locks, checksums, and the one driver that runs stages."""
