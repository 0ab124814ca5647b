"""Work that waits or goes on unattended: queued tasks, holds at peak, and resuming after a crash."""
