# In a game:
#   add_subdirectory(path/to/this/folder regraft)
#   target_link_libraries(my_game PRIVATE regraft::static)    # or regraft::shared
#
# It takes the libraries in lib/ if they are there, as in a release archive, and otherwise builds them with cargo.
cmake_minimum_required(VERSION 3.16)
project(regraft LANGUAGES C)

option(REGRAFT_LIVE "Build with hot reload and the link to the editor" ON)
set(REGRAFT_CARGO_PROFILE release CACHE STRING "release or dev")
set(REGRAFT_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")

set(default_rust_target "")
if(MINGW)
  set(default_rust_target x86_64-pc-windows-gnu)
endif()
set(REGRAFT_RUST_TARGET "${default_rust_target}" CACHE STRING "What cargo builds for, if not for this machine")

set(static_name "${CMAKE_STATIC_LIBRARY_PREFIX}regraft_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared_name "${CMAKE_SHARED_LIBRARY_PREFIX}regraft_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(import_name "")
if(MINGW)
  set(shared_name regraft_c.dll)
  set(import_name libregraft_c.dll.a)
elseif(WIN32)
  set(import_name regraft_c.dll.lib)
endif()

if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/lib/${shared_name}")
  set(libraries "${CMAKE_CURRENT_SOURCE_DIR}/lib")
  add_custom_target(regraft_cargo)
else()
  find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
  if(NOT CARGO)
    message(FATAL_ERROR "Regraft needs cargo to build. Install Rust, or use a release archive.")
  endif()
  string(REGEX REPLACE "^dev$" debug profile_folder "${REGRAFT_CARGO_PROFILE}")
  set(libraries "${REGRAFT_TARGET_DIR}/${profile_folder}")
  set(options "")
  if(NOT REGRAFT_LIVE)
    list(APPEND options --no-default-features)
  endif()
  if(REGRAFT_RUST_TARGET)
    list(APPEND options --target "${REGRAFT_RUST_TARGET}")
    set(libraries "${REGRAFT_TARGET_DIR}/${REGRAFT_RUST_TARGET}/${profile_folder}")
  endif()
  set(built ${static_name} ${shared_name} ${import_name})
  list(TRANSFORM built PREPEND "${libraries}/")
  add_custom_target(regraft_cargo
    COMMAND "${CARGO}" build --locked -p regraft-c --profile "${REGRAFT_CARGO_PROFILE}" ${options}
      --target-dir "${REGRAFT_TARGET_DIR}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS ${built}
    VERBATIM)
endif()

add_library(regraft::static STATIC IMPORTED GLOBAL)
add_library(regraft::shared SHARED IMPORTED GLOBAL)
foreach(sort static shared)
  set_target_properties(regraft::${sort} PROPERTIES
    IMPORTED_LOCATION "${libraries}/${${sort}_name}"
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}/include")
  add_dependencies(regraft::${sort} regraft_cargo)
endforeach()

# What Rust's standard library and the file watcher need of the system.
if(WIN32)
  set_target_properties(regraft::shared PROPERTIES IMPORTED_IMPLIB "${libraries}/${import_name}")
  target_link_libraries(regraft::static INTERFACE ws2_32 userenv bcrypt ntdll advapi32 dbghelp)
elseif(APPLE)
  target_link_libraries(regraft::static INTERFACE "-framework CoreFoundation" "-framework CoreServices")
else()
  set_target_properties(regraft::shared PROPERTIES IMPORTED_NO_SONAME ON)
  target_link_libraries(regraft::static INTERFACE pthread dl m)
endif()
