"""The Why view: a bill, from its sessions down to single items."""
