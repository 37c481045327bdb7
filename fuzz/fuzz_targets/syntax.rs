//! A small module, in an unusual but legal spelling.

#![no_main]

tlafuzz_campaign::fuzz_technique!(tlafuzz_campaign::Technique::SYNTAX);
