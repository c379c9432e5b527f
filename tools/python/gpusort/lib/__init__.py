"""The native code: the extension, and the module for Parquet."""
