-- SPDX-License-Identifier: GPL-2.0
-- usage: lua5.4 work.lua [ROUNDS]
-- Keeps the interpreter, its tables, its strings and its allocator busy.

local function count_primes(limit)
	local composite, count = {}, 0
	for n = 2, limit do
		if not composite[n] then
			count = count + 1
			for multiple = n * n, limit, n do
				composite[multiple] = true
			end
		end
	end
	return count
end

local function fibonacci(n)
	return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2)
end

local function sort_words(count)
	local words, letters = {}, 0
	for n = 1, count do
		words[n] = string.format("w%x", n * 7919 % 10007)
	end
	table.sort(words)
	for word in table.concat(words, " "):gmatch("%a+") do
		letters = letters + #word
	end
	return letters
end

local sum = 0
for _ = 1, tonumber(arg[1] or 20) do
	sum = sum + count_primes(10000) + fibonacci(20) + sort_words(500)
end
print(sum)
