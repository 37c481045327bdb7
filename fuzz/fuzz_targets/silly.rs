//! A tiny module with a term to which TLA+ may give no value.

#![no_main]

tlafuzz_campaign::fuzz_technique!(tlafuzz_campaign::Technique::SILLY);
