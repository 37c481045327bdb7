# Add homepage, main_repo and primary_contact when the project is submitted.
base_os_version: ubuntu-24-04
language: rust
fuzzing_engines:
  - libfuzzer
sanitizers:
  - address
architectures:
  - x86_64
