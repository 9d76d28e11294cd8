cmake_minimum_required(VERSION 3.22)
project(bowling LANGUAGES CXX)

find_package(kiln 0.1 REQUIRED)
add_executable(bowling bowling.cpp)
target_link_libraries(bowling PRIVATE kiln::kiln)
