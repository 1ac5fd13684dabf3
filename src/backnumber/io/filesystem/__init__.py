"""Local disks and object storage, through one interface."""
