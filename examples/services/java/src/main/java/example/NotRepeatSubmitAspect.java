package example;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import javax.servlet.http.HttpServletRequest;
import org.aspectj.lang.ProceedingJoinPoint;
import org.aspectj.lang.annotation.Around;
import org.aspectj.lang.annotation.Aspect;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Component;
import org.springframework.util.StringUtils;

/**
 * Lock, check, update: the design that idemsim's {@code not-repeat-submit} strategy models. It
 * charges twice when a process pauses past the lease, or dies before it stores the result.
 */
@Aspect
@Component
public class NotRepeatSubmitAspect {
  private final RedissonClient redisson;
  private final StringRedisTemplate records;
  private final HttpServletRequest request;
  private final ObjectMapper json = new ObjectMapper();

  NotRepeatSubmitAspect(
      RedissonClient redisson, StringRedisTemplate records, HttpServletRequest request) {
    this.redisson = redisson;
    this.records = records;
    this.request = request;
  }

  @Around("@annotation(settings)")
  public Object runOnce(ProceedingJoinPoint method, NotRepeatSubmit settings) throws Throwable {
    RLock lock = redisson.getLock("SPY-LOCK");
    lock.lock(30, TimeUnit.SECONDS);
    String token = request.getParameter("token");
    try {
      if (!StringUtils.hasText(token)) {
        throw new IllegalArgumentException("the token is missing");
      }
      String stored = records.opsForValue().get(token);
      if (stored != null) {
        return stored;
      }
      Object result = method.proceed();
      records
          .opsForValue()
          .set(token, json.writeValueAsString(result), Duration.ofDays(settings.days()));
      return result;
    } finally {
      if (lock.isLocked() && lock.isHeldByCurrentThread()) {
        lock.unlock();
      }
    }
  }
}
