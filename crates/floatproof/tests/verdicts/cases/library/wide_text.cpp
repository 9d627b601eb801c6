// Real run: f(L"nan")
// floatproof flags: --kinds conversion
#include <string>
int f(const std::wstring &text) { double x = std::stod(text); return x < 0 || x > 100 ? 0 : int(x); } // never-safe: conversion
