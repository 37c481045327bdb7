//! Calls of a library's operators, each held to its definition.

#![no_main]

tlafuzz_campaign::fuzz_technique!(tlafuzz_campaign::Technique::LIBRARY);
