-- The formulas: the twin of rank/formulas.py, which says what each part means.
-- An entry takes the board's settings and gives `score`, and any of `vote_lifetime`,
-- `vote_half_life`, `long_vote_half_life`, `spent_after` and `repeat_after`. It is a function, so that
-- a call builds only the one in use.

local max, min = math.max, math.min

local formulas = {
  gravity = function(settings)
    local LEAST_AGE = 60
    return {
      score = function(points, age, created, penalty)
        local lift = max(points - settings.points_offset, 0)
        local units = max(age + settings.time_offset, LEAST_AGE) / settings.time_unit
        return penalty * lift ^ settings.exponent / units ^ settings.gravity
      end,
    }
  end,

  window = function(settings)
    return {
      vote_lifetime = settings.window,
      repeat_after = settings.period,
      score = function(points, age, created, penalty)
        return penalty * points
      end,
    }
  end,

  decay = function(settings)
    return {
      vote_half_life = settings.half_life,
      repeat_after = settings.period,
      score = function(points, age, created, penalty)
        return penalty * points
      end,
    }
  end,

  reddit = function(settings)
    local TENFOLD = 45000
    return {
      score = function(points, age, created, penalty)
        return math.log10(max(penalty * points, 1)) + created / TENFOLD
      end,
    }
  end,

  rising = function(settings)
    local short, long = settings.short_half_life, settings.long_half_life
    return {
      vote_half_life = short,
      long_vote_half_life = long,
      spent_after = math.log(long / short) / math.log(2) / (1 / short - 1 / long),
      repeat_after = settings.period,
      score = function(points, age, created, penalty, long_points)
        local usual = long_points * (short / long)
        local excess = max(points - usual, 0)
        return penalty * excess * excess / (usual + 1)
      end,
    }
  end,
}
