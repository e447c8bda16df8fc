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

set(static_name "${CMAKE_STATIC_LIBRARY_PREFIX}regraft_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared_name "${CMAKE_SHARED_LIBRARY_PREFIX}regraft_c${CMAKE_SHARED_LIBRARY_SUFFIX}")

if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/lib/${static_name}")
  set(libraries "${CMAKE_CURRENT_SOURCE_DIR}/lib")
  add_custom_target(regraft_cargo)
else()
  find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
  if(NOT CARGO)
    message(FATAL_ERROR "Regraft needs cargo to build. Install Rust, or use a release archive.")
  endif()
  string(REGEX REPLACE "^dev$" debug profile_folder "${REGRAFT_CARGO_PROFILE}")
  set(libraries "${REGRAFT_TARGET_DIR}/${profile_folder}")
  set(features "")
  if(NOT REGRAFT_LIVE)
    set(features --no-default-features)
  endif()
  add_custom_target(regraft_cargo
    COMMAND "${CARGO}" build --locked -p regraft-c --profile "${REGRAFT_CARGO_PROFILE}" ${features}
      --target-dir "${REGRAFT_TARGET_DIR}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    BYPRODUCTS "${libraries}/${static_name}" "${libraries}/${shared_name}"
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
  set_target_properties(regraft::shared PROPERTIES IMPORTED_IMPLIB "${libraries}/regraft_c.dll.lib")
  target_link_libraries(regraft::static INTERFACE ws2_32 userenv bcrypt ntdll advapi32)
elseif(APPLE)
  target_link_libraries(regraft::static INTERFACE "-framework CoreFoundation" "-framework CoreServices")
else()
  set_target_properties(regraft::shared PROPERTIES IMPORTED_NO_SONAME ON)
  target_link_libraries(regraft::static INTERFACE pthread dl m)
endif()
