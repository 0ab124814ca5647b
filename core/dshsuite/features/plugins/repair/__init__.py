"""Finds and mends faults in DSH's patch files and profiles. It needs no running DSH."""
