"""The pages of the align job."""
