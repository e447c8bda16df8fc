cmake_minimum_required(VERSION 3.16)
project(arena LANGUAGES CXX)

add_subdirectory(../.. regraft)

add_executable(arena arena.cpp)
target_compile_features(arena PRIVATE cxx_std_17)
target_link_libraries(arena PRIVATE regraft::static)
