base_os_version: ubuntu-24-04
language: rust
