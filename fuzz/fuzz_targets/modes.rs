//! A small model, run in one of the many ways that a checker has.

#![no_main]

tlafuzz_campaign::fuzz_technique!(tlafuzz_campaign::Technique::MODES);
